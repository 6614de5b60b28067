package dev.hubcap.router.conflict;

import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The rules for one version of a table, by the places of its columns.
 *
 * @param policy settles the table's own units and clashes of the whole row, through the referee
 * @param units every column is in exactly one
 */
record TablePlan(
    Policy policy,
    Referee referee,
    List<Unit> units,
    List<Integer> additive,
    List<List<Integer>> groups) {
  /** Which kind of rule a unit's columns fell to. */
  enum Claim {
    ADDITIVE,
    GROUP,
    TABLE
  }

  /** Columns that clash, and are taken, as one. */
  record Unit(Claim claim, List<Integer> places, Referee referee) {}

  /**
   * The first rule to name a column has it. A rule passes over what does not fit the table, since a
   * pattern matches tables of many shapes, and DDL changes them.
   */
  static TablePlan of(TableVersion table, List<Rule> all) {
    List<Rule> rules = all.stream().filter(rule -> rule.tables().matches(table.name())).toList();
    Rule.Table general =
        rules.stream()
            .filter(Rule.Table.class::isInstance)
            .map(Rule.Table.class::cast)
            .findFirst()
            .orElse(new Rule.Table(new TableGlob("*.*"), new Policy.Latest(), false));
    Referee referee = new Referee(general.policy(), table);
    List<String> names = table.columnNames();
    Set<Integer> free = new TreeSet<>(IntStream.range(0, names.size()).boxed().toList());
    Set<Integer> additive = new TreeSet<>();
    List<Unit> units = new ArrayList<>();
    for (Rule rule : rules) {
      if (rule instanceof Rule.Additive sums) {
        for (String name : sums.columns()) {
          int place = names.indexOf(name);
          if (place >= 0 && canAdd(table, place) && free.remove(place)) {
            additive.add(place);
            units.add(new Unit(Claim.ADDITIVE, List.of(place), referee));
          }
        }
      } else if (rule instanceof Rule.Group group) {
        List<Integer> places =
            group.columns().stream().map(names::indexOf).filter(free::contains).toList();
        free.removeAll(places);
        units.add(new Unit(Claim.GROUP, places, new Referee(group.policy(), table)));
      }
    }
    if (general.wholeRow()) {
      units.add(new Unit(Claim.TABLE, List.copyOf(free), referee));
    } else {
      free.forEach(place -> units.add(new Unit(Claim.TABLE, List.of(place), referee)));
    }
    return new TablePlan(
        general.policy(),
        referee,
        List.copyOf(units),
        List.copyOf(additive),
        units.stream().map(Unit::places).filter(places -> places.size() > 1).toList());
  }

  private static boolean canAdd(TableVersion table, int place) {
    TableVersion.Column column = table.columns().get(place);
    return !table.isBag()
        && !table.key().contains(column.name())
        && ValueOrder.isAdditive(column.type());
  }
}
