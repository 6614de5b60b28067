package dev.hubcap.router.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.UnreadableRecordException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Every node's rules, in the form that the router is given and keeps.
 *
 * @param bound the hub's tables that the rules were checked against. A rule goes on holding for
 *     such a table or column when it is renamed, so that a rename cannot let hidden data through
 */
public record RuleBook(String hub, Map<String, Entry> nodes, List<TableVersion> bound) {
  public static final RuleBook EMPTY = new RuleBook("", Map.of(), List.of());

  static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .enable(DeserializationFeature.USE_LONG_FOR_INTS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /** One node's part, with its group's merged in. */
  public record Entry(Map<String, Object> vars, List<FlowRule> send, List<FlowRule> receive) {
    public static final Entry NONE = new Entry(Map.of(), List.of(), List.of());
  }

  public static RuleBook parse(String json) {
    try {
      return JSON.readValue(json, RuleBook.class);
    } catch (JsonProcessingException e) {
      throw new UnreadableRecordException(
          "its rules are not of a form that this release knows. If a newer release wrote them, upgrade Hubcap",
          e);
    }
  }

  public String toJson() {
    return write(this);
  }

  /** Tells whether two files have the same rules. Empty if there are none. */
  public String digest() {
    return isEmpty() ? "" : UUID.nameUUIDFromBytes(write(nodes).getBytes(UTF_8)).toString();
  }

  public boolean isEmpty() {
    return rules().findAny().isEmpty();
  }

  /** Binds the rules to those of the hub's tables for which a rename would matter. */
  public RuleBook boundTo(List<TableVersion> hubTables) {
    List<FlowRule> naming =
        rules()
            .filter(rule -> rule.table() != null)
            .filter(rule -> !"*.*".equals(rule.table()) || !rule.equals(rule.onlySkip()))
            .toList();
    return new RuleBook(
        hub,
        nodes,
        hubTables.stream()
            .filter(table -> naming.stream().anyMatch(rule -> rule.matches(table.name())))
            .toList());
  }

  /** The same with a table that has been made since, or with the columns that one has gained. */
  public RuleBook alsoBoundTo(TableVersion table) {
    List<TableVersion> more = new ArrayList<>(bound);
    int place = bound.stream().map(TableVersion::id).toList().indexOf(table.id());
    if (place >= 0) {
      more.set(place, bound.get(place).with(table.columns()));
    } else if (!table.columns().isEmpty()) {
      more.addAll(boundTo(List.of(table)).bound());
    }
    return new RuleBook(hub, nodes, more);
  }

  Entry of(String node) {
    return nodes.getOrDefault(node, Entry.NONE);
  }

  static String write(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Stream<FlowRule> rules() {
    return nodes.values().stream()
        .flatMap(entry -> Stream.concat(entry.send().stream(), entry.receive().stream()));
  }
}
