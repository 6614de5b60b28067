package dev.hubcap.router.rules;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.Tag;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a spoke's table, on its way to the hub. */
public final class SentTable {
  private final SpokeRules rules;
  private final Scope scope;
  private final Filter filter;
  private final Rewrites rewrites;
  private final TableVersion known;
  private final int[] hubPlaces;
  private final int[] knownPlaces;
  private final int[] derivedPlaces;
  private final boolean hidesColumns;
  private final Set<Operation> unsendable = EnumSet.noneOf(Operation.class);

  /**
   * What goes out of a change, in the {@link #known} version.
   *
   * @param computed values for the hub's columns, by their ids
   * @param wroteDerived whether the change gave a masked or added column a value, which goes
   *     nowhere
   * @param entering the row before an update that brings it into what is sent. That is an insert,
   *     unless the hub has the row
   */
  public record Sent(
      @Nullable Row before,
      @Nullable Row after,
      Map<String, @Nullable String> computed,
      boolean wroteDerived,
      @Nullable Row entering) {}

  SentTable(SpokeRules rules, TableVersion own, Scope scope) {
    this.rules = rules;
    this.scope = scope;
    List<FlowRule> inbound = scope.matching(rules.inbound);
    List<FlowRule> outbound = scope.matching(rules.outbound);
    this.filter = new Filter(outbound, scope);
    this.rewrites =
        new Rewrites(outbound, scope, (name, added) -> hubColumn(name), rules::transformer);
    Set<String> masked = new HashSet<>();
    inbound.forEach(rule -> masked.addAll(scope.ids(rule.columns().rewritten())));
    Set<String> unknown = new HashSet<>(masked);
    Set<String> named = new HashSet<>();
    for (FlowRule rule : Stream.concat(inbound.stream(), outbound.stream()).toList()) {
      List<String> hidden =
          Stream.concat(rule.columns().drop().stream(), rule.columns().rewritten().stream())
              .toList();
      named.addAll(hidden);
      unknown.addAll(scope.ids(hidden));
    }
    scope.requireKeyUntouched(unknown);
    this.known = scope.version().keeping(column -> !unknown.contains(column.id()));
    this.hubPlaces = own.placesOf(scope.version());
    this.knownPlaces = scope.version().placesOf(known);
    this.derivedPlaces =
        IntStream.range(0, own.columns().size())
            .filter(
                place ->
                    masked.contains(own.columnIds().get(place))
                        || Naming.isAdded(own.columns().get(place)))
            .toArray();
    // A keyed table may have gained a column that a rule drops. A bag cannot ask the hub about
    // that.
    this.hidesColumns =
        !rewrites.columns().isEmpty()
            || (own.isBag()
                ? scope.bound().columnNames().stream().anyMatch(named::contains)
                : !named.isEmpty());
    boolean tellsAll =
        derivedPlaces.length == 0
            && known
                .with(rewrites.columns())
                .columnIds()
                .containsAll(
                    scope.bound().keeping(column -> named.contains(column.name())).columnIds());
    if (own.isBag() && (hidesColumns || !tellsAll)) {
      unsendable.addAll(List.of(Operation.UPDATE, Operation.DELETE));
    }
    if (own.isBag() && !tellsAll) {
      unsendable.add(Operation.INSERT);
    }
  }

  /**
   * What cannot go out of a table with no key, since the hub cannot be asked for the rest of its
   * rows.
   */
  public Set<Operation> unsendable() {
    return unsendable;
  }

  /** The way out of that. */
  public String advice() {
    return "Give the table a key, or add a send rule with skip: %s."
        .formatted(unsendable.toString().toLowerCase(Locale.ROOT));
  }

  /** The columns whose values are the hub's, under the hub's names. */
  public TableVersion known() {
    return known;
  }

  /** The hub's columns that get their values from expressions. */
  public List<TableVersion.Column> computedColumns() {
    return rewrites.columns();
  }

  /** Whether the hub's row has values that the spoke's changes do not tell. */
  public boolean hidesColumns() {
    return hidesColumns;
  }

  /** Takes the spoke's own rows. Null if nothing of the change goes out. */
  public @Nullable Sent send(
      @Nullable Row ownBefore, @Nullable Row ownAfter, @Nullable Tag userTag) {
    Row before = ownBefore == null ? null : ownBefore.select(hubPlaces);
    Row after = ownAfter == null ? null : ownAfter.select(hubPlaces);
    if (!rules.sendsUnder(userTag, scope) || skips(before, after, userTag)) {
      return null;
    }
    Row unfiltered = before;
    before = filter.select(before);
    after = filter.select(after);
    // An update that takes a row into or out of what is sent is an insert or a delete.
    if ((before == null && after == null) || skips(before, after, userTag)) {
      return null;
    }
    if (unsendable.contains(Operation.of(before, after))) {
      throw new RuleException(
          "%s has no key, and the spoke does not have its columns as the hub does. %s"
              .formatted(known.name(), advice()),
          null);
    }
    return new Sent(
        before == null ? null : before.select(knownPlaces),
        after == null ? null : after.select(knownPlaces),
        after == null ? Map.of() : computed(before, after),
        ownAfter != null
            && Arrays.stream(derivedPlaces)
                .anyMatch(
                    place ->
                        ownBefore == null
                            ? ownAfter.value(place) != null
                            : !ownAfter.sameAt(place, ownBefore)),
        before == null && unfiltered != null && !known.isBag()
            ? unfiltered.select(knownPlaces)
            : null);
  }

  /** Whether the spoke's row is its own affair: outside what it sends, or never sent. */
  public boolean isLocal(Row own) {
    Row row = own.select(hubPlaces);
    return filter.select(row) == null || filter.skips(Operation.INSERT, null, row);
  }

  boolean mayWithhold(Operation operation, Row own) {
    Row row = own.select(hubPlaces);
    return filter.select(row) == null || filter.maySkip(operation, row);
  }

  private boolean skips(@Nullable Row before, @Nullable Row after, @Nullable Tag userTag) {
    return filter.skips(Operation.of(before, after), userTag, after == null ? before : after);
  }

  /** A value that the change leaves as it was may have come from another node, and stays. */
  private Map<String, @Nullable String> computed(@Nullable Row before, Row after) {
    Map<String, @Nullable String> computed = new HashMap<>();
    Row was = before == null ? null : rewrites.of(before);
    Row now = rewrites.of(after);
    for (int place = 0; place < now.size(); place++) {
      if (was == null || !now.sameAt(place, was)) {
        computed.put(rewrites.columns().get(place).id(), now.text(place));
      }
    }
    return computed;
  }

  private TableVersion.Column hubColumn(String name) {
    return scope.bound().columns().stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new RuleException(
                    "A send rule adds the column %s to %s, and the hub had no such column when hubcap init last ran. Run it again."
                        .formatted(name, scope.version().name()),
                    null));
  }
}
