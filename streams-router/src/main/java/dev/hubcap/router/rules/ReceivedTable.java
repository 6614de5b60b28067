package dev.hubcap.router.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableView;
import dev.hubcap.schemas.Tag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a table of the hub's, on its way to a spoke. */
public final class ReceivedTable implements TableView {
  private final SpokeRules rules;
  private final Scope scope;
  private final List<FlowRule> inbound;
  private final List<FlowRule> outbound;
  private final boolean absent;
  private final Filter filter;
  private final Rewrites rewrites;
  private final TableVersion version;
  private final TableVersion updated;
  private final int[] sources;
  private final int[] rewritten;
  private final int[] updatedPlaces;
  private final Set<String> ownIds = new HashSet<>();
  private @Nullable SentTable sent;

  ReceivedTable(SpokeRules rules, Scope scope) {
    this.rules = rules;
    this.scope = scope;
    List<FlowRule> matching = scope.matching(rules.inbound);
    this.absent = matching.stream().anyMatch(FlowRule::skipsAll);
    this.inbound =
        absent
            ? matching.stream().filter(FlowRule::skipsAll).map(FlowRule::onlySkip).toList()
            : matching;
    this.outbound = scope.matching(rules.outbound);
    this.filter = new Filter(inbound, scope);
    this.rewrites =
        new Rewrites(
            inbound,
            scope,
            (name, added) ->
                new TableVersion.Column(
                    TableReshape.addedColumnId(name), name, added.type(), Equality.EXACT),
            rules::transformer);
    Set<String> dropped = new HashSet<>();
    inbound.forEach(rule -> dropped.addAll(scope.ids(rule.columns().drop())));
    for (FlowRule rule : outbound) {
      dropped.addAll(scope.ids(rule.columns().add().keySet()));
      ownIds.addAll(scope.ids(rule.columns().drop()));
      ownIds.addAll(scope.ids(rule.columns().rewritten()));
    }
    List<String> rewrittenIds = rewrites.columns().stream().map(TableVersion.Column::id).toList();
    scope.requireKeyUntouched(
        Stream.of(dropped, ownIds, rewrittenIds).flatMap(Collection::stream).toList());
    this.version = atSpoke(dropped);
    this.updated = version.keeping(column -> !ownIds.contains(column.id()));
    this.sources = scope.version().placesOf(version);
    this.rewritten = version.columnIds().stream().mapToInt(rewrittenIds::lastIndexOf).toArray();
    this.updatedPlaces = version.placesOf(updated);
  }

  private TableVersion atSpoke(Set<String> dropped) {
    TableVersion hub = scope.version();
    List<String> names = rules.naming.columnsAtSpoke(scope);
    List<TableVersion.Column> columns = new ArrayList<>();
    for (int place = 0; place < names.size(); place++) {
      TableVersion.Column column = hub.columns().get(place);
      if (!dropped.contains(column.id())) {
        columns.add(
            new TableVersion.Column(
                column.id(), names.get(place), column.type(), column.equality()));
      }
    }
    rewrites.columns().stream().filter(Naming::isAdded).distinct().forEach(columns::add);
    return new TableVersion(
        hub.id(),
        rules.naming.atSpoke(scope),
        columns,
        Arrays.stream(hub.keyPlaces()).mapToObj(names::get).toList());
  }

  @Override
  public boolean isAbsent() {
    return absent;
  }

  @Override
  public TableVersion version() {
    return version;
  }

  public boolean hidesRows() {
    return absent || filter.hasConditions();
  }

  /** The version of updates and deletes, which leave the spoke's own columns alone. */
  public TableVersion updatedVersion() {
    return updated;
  }

  /** Takes a row that was shown. */
  public @Nullable Row asUpdated(@Nullable Row shown) {
    return shown == null || ownIds.isEmpty() ? shown : shown.select(updatedPlaces);
  }

  /** Where these columns of the hub's stand in an update, as far as they keep their values. */
  public List<Integer> placesInUpdate(List<Integer> hubPlaces) {
    return IntStream.range(0, updatedPlaces.length)
        .filter(
            place ->
                rewritten[updatedPlaces[place]] < 0
                    && hubPlaces.contains(sources[updatedPlaces[place]]))
        .boxed()
        .toList();
  }

  @Override
  public @Nullable Row show(Row row) {
    if (absent || filter.select(row) == null) {
      return null;
    }
    Row values = rewrites.of(row);
    return Row.build(
        sources.length,
        place ->
            rewritten[place] >= 0 ? values.value(rewritten[place]) : row.value(sources[place]));
  }

  /** The row is the hub's; it tells an event's type. */
  public boolean skips(Operation operation, @Nullable Tag userTag, @Nullable Row row) {
    return filter.skips(operation, userTag, row);
  }

  @Override
  public List<String> ownColumns() {
    return version.columns().stream()
        .filter(column -> ownIds.contains(column.id()))
        .map(TableVersion.Column::name)
        .toList();
  }

  @Override
  public boolean mayLack(Row row) {
    Row shown = show(row);
    return filter.maySkip(Operation.INSERT)
        || hubMaySkip(Operation.INSERT)
        || (shown != null
            && (sent().mayWithhold(Operation.DELETE, shown)
                || sent().mayWithhold(Operation.TRUNCATE, shown)));
  }

  @Override
  public boolean mayKeep(Row atSpoke) {
    return Stream.of(Operation.DELETE, Operation.TRUNCATE)
            .anyMatch(operation -> filter.maySkip(operation) || hubMaySkip(operation))
        || sent().mayWithhold(Operation.INSERT, atSpoke);
  }

  @Override
  public boolean mayDiffer(Row row) {
    Row shown = show(row);
    return filter.maySkip(Operation.UPDATE)
        || hubMaySkip(Operation.UPDATE)
        || (shown != null && sent().mayWithhold(Operation.UPDATE, shown));
  }

  /** Only the variables count that a rule mentions, so that a new one causes no copy. */
  @Override
  public String fingerprint() {
    String text =
        RuleBook.write(
            List.of(
                inbound.stream().map(FlowRule::withoutPlace).toList(),
                outbound.stream()
                    .map(FlowRule::columns)
                    .filter(columns -> !columns.equals(FlowRule.Columns.NONE))
                    .toList()));
    Map<String, Object> used = new TreeMap<>(scope.vars());
    if (inbound.stream().allMatch(rule -> rule.columns().transformer() == null)) {
      used.keySet().removeIf(name -> !text.contains("node." + name));
    }
    return UUID.nameUUIDFromBytes((text + RuleBook.write(used)).getBytes(UTF_8)).toString();
  }

  private boolean hubMaySkip(Operation operation) {
    return scope.matching(rules.hubSkips).stream()
        .anyMatch(rule -> rule.skip().contains(operation));
  }

  private synchronized SentTable sent() {
    if (sent == null) {
      sent =
          new SentTable(
              rules, version, new Scope(rules.naming.atHub(version), scope.bound(), scope.vars()));
    }
    return sent;
  }
}
