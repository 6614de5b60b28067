package dev.hubcap.router.rules;

import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableVersion;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A table as a node's rules see it.
 *
 * @param version under the hub's names
 * @param bound the table as it was when the rules were checked; the version itself if it is newer
 */
record Scope(TableVersion version, TableVersion bound, Map<String, Object> vars) {
  boolean isEvents() {
    return version.name().equals(TableVersion.EVENTS.name());
  }

  List<FlowRule> matching(List<FlowRule> rules) {
    return rules.stream()
        .filter(rule -> rule.matches(version.name()) || rule.matches(bound.name()))
        .toList();
  }

  /** The places of the columns that have this name, or had it. */
  List<Integer> places(String name) {
    int was = bound.columnNames().indexOf(name);
    return Stream.of(
            version.columnNames().indexOf(name),
            was < 0 ? -1 : version.columnIds().indexOf(bound.columns().get(was).id()))
        .filter(place -> place >= 0)
        .distinct()
        .toList();
  }

  List<String> ids(Collection<String> names) {
    return names.stream()
        .flatMap(name -> places(name).stream())
        .map(version.columnIds()::get)
        .toList();
  }

  /** Every node must tell rows apart alike. */
  void requireKeyUntouched(Collection<String> ids) {
    for (int place : version.keyPlaces()) {
      if (ids.contains(version.columnIds().get(place))) {
        throw new RuleException(
            "Column %s of %s is part of the key, so no rule may drop, mask or add it."
                .formatted(version.columnNames().get(place), version.name()),
            null);
      }
    }
  }

  /** Each name that a column answers to, with its place. */
  Map<String, Integer> names() {
    Map<String, Integer> names = new LinkedHashMap<>();
    Stream.concat(version.columnNames().stream(), bound.columnNames().stream())
        .forEach(name -> places(name).forEach(place -> names.putIfAbsent(name, place)));
    return names;
  }
}
