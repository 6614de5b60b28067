package dev.hubcap.router.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.api.RowTransformer;
import dev.hubcap.router.conflict.UserJar;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that hold for one node. The hub always has the whole agreed row, so what it sends is
 * what every spoke receives, and what it receives is what every spoke sends.
 */
public final class SpokeRules {
  final List<FlowRule> inbound = new ArrayList<>();
  final List<FlowRule> outbound = new ArrayList<>();
  final Naming naming;
  final List<FlowRule> hubSkips;

  private final List<FlowRule> ownSend;
  private final Map<String, Object> vars = new TreeMap<>();
  private final Map<String, TableVersion> bound = new HashMap<>();
  private final Map<FlowRule.Transformer, RowTransformer> transformers = new ConcurrentHashMap<>();

  /** For the hub, they are only what it skips as an origin. */
  public SpokeRules(RuleBook book, String node) {
    RuleBook.Entry hub = book.of(book.hub());
    RuleBook.Entry own = book.of(node);
    book.bound().forEach(table -> bound.put(table.id(), table));
    vars.putAll(hub.vars());
    vars.putAll(own.vars());
    vars.putIfAbsent("name", node);
    ownSend = own.send();
    hubSkips =
        hub.send().stream()
            .filter(rule -> !rule.skip().isEmpty() || rule.tag() != null)
            .map(FlowRule::onlySkip)
            .toList();
    if (node.equals(book.hub())) {
      outbound.addAll(hubSkips);
    } else {
      hub.send().stream()
          .filter(rule -> !rule.equals(rule.onlySkip()) || holdsForAnyOrigin(rule))
          .forEach(rule -> inbound.add(holdsForAnyOrigin(rule) ? rule : rule.withoutSkip()));
      inbound.addAll(own.receive());
      outbound.addAll(own.send());
      outbound.addAll(hub.receive());
    }
    naming = new Naming(inbound);
  }

  /** Whether the node gets every change as the hub has it. */
  public boolean receivesWhole() {
    return inbound.isEmpty()
        && outbound.stream().allMatch(rule -> rule.columns().equals(FlowRule.Columns.NONE));
  }

  public boolean isEmpty() {
    return inbound.isEmpty() && outbound.isEmpty();
  }

  /** Every rule that bears on the node. */
  public List<FlowRule> all() {
    return Stream.concat(inbound.stream(), outbound.stream()).toList();
  }

  /** Whether one of {@link #all} is for what comes to the node. */
  public boolean isInbound(FlowRule rule) {
    return inbound.contains(rule);
  }

  /** Whether any rule is for this table of the hub's. */
  public boolean covers(TableVersion hubTable) {
    Scope scope = scope(hubTable);
    return !scope.matching(all()).isEmpty() || !scope.matching(hubSkips).isEmpty();
  }

  /** Whether the node does not have this table or object of the hub's, or skips this on it. */
  public boolean refuses(Operation operation, TableVersion hubTable, @Nullable Tag userTag) {
    return skips(inbound, operation, hubTable, userTag);
  }

  /** Whether the node keeps this operation, on a table of its own, to itself. */
  public boolean withholds(Operation operation, TableVersion ownTable, @Nullable Tag userTag) {
    TableVersion table = naming.atHub(ownTable);
    return !sendsUnder(userTag, scope(table)) || skips(outbound, operation, table, userTag);
  }

  /** Whether the node holds only some of the table's rows, or rows of its own among them. */
  public boolean hasPartOf(TableVersion ownTable) {
    return scope(naming.atHub(ownTable)).matching(all()).stream()
        .anyMatch(rule -> rule.where() != null);
  }

  /** For each pattern of tables, a text that changes whenever its rules or their variables do. */
  public Map<String, String> fingerprints() {
    Map<String, String> byPattern = new TreeMap<>();
    for (FlowRule rule : all().stream().filter(any -> any.event() == null).toList()) {
      String text = RuleBook.write(rule.withoutPlace());
      Map<String, Object> used = new TreeMap<>(vars);
      used.keySet()
          .removeIf(name -> rule.columns().transformer() == null && !text.contains("node." + name));
      byPattern.merge(
          Objects.requireNonNullElse(rule.table(), "*"),
          text + RuleBook.write(used),
          String::concat);
    }
    byPattern.replaceAll(
        (pattern, text) -> UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString());
    return byPattern;
  }

  /** The tags whose transactions do not stay on the node. */
  public List<Tag> sentTags() {
    return ownSend.stream()
        .map(FlowRule::tag)
        .filter(Objects::nonNull)
        .distinct()
        .map(hex -> Tag.ofBytes(HexFormat.of().parseHex(hex)))
        .toList();
  }

  /** Throws {@link RuleException} if a rule does not fit the table. */
  public ReceivedTable received(TableVersion hubTable) {
    return new ReceivedTable(this, scope(hubTable));
  }

  /**
   * Takes a version that the node wrote. Throws {@link RuleException} if a rule does not fit it.
   */
  public SentTable sent(TableVersion ownTable) {
    return new SentTable(this, ownTable, scope(naming.atHub(ownTable)));
  }

  /** Whether rules bear on a version that the node wrote. */
  public boolean coversOwn(TableVersion ownTable) {
    return covers(naming.atHub(ownTable)) || ownTable.columns().stream().anyMatch(Naming::isAdded);
  }

  /** How the node's tables differ from the hub's. */
  public List<TableReshape> reshapes() {
    return Stream.concat(
            inbound.stream().map(SpokeRules::inboundReshape),
            outbound.stream().map(SpokeRules::outboundReshape))
        .flatMap(Optional::stream)
        .toList();
  }

  boolean sendsUnder(@Nullable Tag userTag, Scope scope) {
    return userTag == null
        || scope.matching(ownSend).stream().anyMatch(rule -> userTag.hex().equals(rule.tag()));
  }

  Scope scope(TableVersion hubTable) {
    return new Scope(
        hubTable, bound.getOrDefault(hubTable.id(), hubTable), Collections.unmodifiableMap(vars));
  }

  RowTransformer transformer(FlowRule.Transformer named) {
    try {
      return transformers.computeIfAbsent(
          named,
          unused ->
              UserJar.load(
                  RowTransformer.class, "transformer", named.className(), Path.of(named.jar())));
    } catch (IllegalArgumentException e) {
      throw new RuleException(String.valueOf(e.getMessage()), e);
    }
  }

  private boolean skips(
      List<FlowRule> rules, Operation operation, TableVersion hubTable, @Nullable Tag userTag) {
    return scope(hubTable).matching(rules).stream()
        .anyMatch(
            rule ->
                rule.skip().contains(operation)
                    && rule.holdsUnder(userTag)
                    && rule.when() == null
                    && rule.event() == null);
  }

  private static boolean holdsForAnyOrigin(FlowRule ofHub) {
    return ofHub.skipsAll() || (ofHub.event() != null && ofHub.tag() == null);
  }

  private static Optional<TableReshape> inboundReshape(FlowRule rule) {
    boolean partial = rule.where() != null || rule.skip().contains(Operation.INSERT);
    if (rule.table() == null
        || !(partial
            || !rule.columns().equals(FlowRule.Columns.NONE)
            || !rule.renames().equals(FlowRule.Renames.NONE))) {
      return Optional.empty();
    }
    Map<String, String> added = new TreeMap<>();
    rule.columns().add().forEach((name, column) -> added.put(name, column.type()));
    return Optional.of(
        new TableReshape(
            rule.table(),
            rule.skipsAll(),
            partial,
            rule.renames().schema(),
            rule.renames().table(),
            rule.renames().columns(),
            rule.columns().drop(),
            added,
            rule.columns().rewritten()));
  }

  /** A column that is added on the way out is one that the node does not have. */
  private static Optional<TableReshape> outboundReshape(FlowRule rule) {
    return rule.table() == null || rule.columns().add().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new TableReshape(
                rule.table(),
                false,
                false,
                null,
                null,
                Map.of(),
                List.copyOf(new TreeSet<>(rule.columns().add().keySet())),
                Map.of(),
                List.of()));
  }
}
