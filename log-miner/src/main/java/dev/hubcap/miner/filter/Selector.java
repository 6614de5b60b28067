package dev.hubcap.miner.filter;

import static java.util.stream.Collectors.joining;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A filter at work. It looks at each table version once. */
public final class Selector {
  private static final int FEW_NAMES = 8;

  private final Filter filter;
  private final Renames renames;
  private final List<Pattern> schemas;
  private final List<Pattern> tables;
  private final Map<TableVersion, Plan> plans = new HashMap<>();
  private final Map<Integer, Plan> plansById = new HashMap<>();
  private final Set<String> originsMet = new HashSet<>();
  private boolean metUser;

  /**
   * How a table version is searched.
   *
   * @param key null if no key that was asked for could be one of this table's
   * @param where null if the table lacks a column of the condition
   */
  private record Plan(
      TableVersion table, boolean named, @Nullable KeyMatch key, @Nullable RowTest where) {}

  Selector(Filter filter, Renames renames) {
    this.filter = filter;
    this.renames = renames;
    this.schemas = filter.schemas().stream().map(Selector::pattern).toList();
    this.tables = filter.tables().stream().map(Selector::pattern).toList();
  }

  /** The change, or the part of a statement that concerns the filter's tables; or else null. */
  public @Nullable MinedChange select(MinedChange change) {
    Transaction transaction = change.transaction();
    if (!filter.span().contains(transaction)) {
      return null;
    }
    if (!filter.origins().isEmpty()) {
      originsMet.add(transaction.origin());
    }
    metUser |= change.user() != null && change.operation() != Operation.DDL;
    MinedChange part =
        change.change() instanceof Change.Truncate || change.change() instanceof Change.Ddl
            ? change.keepingPlaces(place -> selectsStatement(change, place))
            : selectsRow(change) ? change : null;
    return part != null
            && allows(filter.operations(), change.operation())
            && allows(filter.origins(), transaction.origin())
            && allows(filter.users(), change.user())
            && (filter.transactionIds().isEmpty()
                || (transaction.isLogged()
                    && filter.transactionIds().contains(transaction.commit().transactionId())))
        ? part
        : null;
  }

  /** Whether the filter's schemas and tables take in this one, under any name that it has had. */
  public boolean selects(TableVersion table) {
    return plan(table).named();
  }

  /** A search for rows is also shown what wiped them, though it cannot know which those were. */
  private boolean selectsStatement(MinedChange change, int place) {
    Plan plan = plan(change.tables().get(place));
    if (filter.keys().isEmpty() && filter.where() == null) {
      return plan.named();
    }
    return fits(plan)
        && !(change.change() instanceof Change.Ddl ddl && !ddl.steps().get(place).drops());
  }

  private boolean selectsRow(MinedChange change) {
    Plan plan =
        change.change() instanceof Change.RowChange row
            ? plansById.computeIfAbsent(row.table(), id -> plan(change.table()))
            : plan(change.table());
    if (!fits(plan) || (plan.key() != null && !plan.key().matches(change))) {
      return false;
    }
    RowTest where = plan.where();
    return where == null
        || where.holds(change.before(), change.after())
        || (change.change() instanceof Change.Conflict conflict
            && where.holds(conflict.before(), conflict.incoming()));
  }

  private boolean fits(Plan plan) {
    return plan.named()
        && (filter.keys().isEmpty() || plan.key() != null)
        && (filter.where() == null || plan.where() != null);
  }

  private Plan plan(TableVersion table) {
    return plans.computeIfAbsent(table, this::newPlan);
  }

  private Plan newPlan(TableVersion table) {
    if (renames.namesOf(table).stream().noneMatch(this::matches)) {
      return new Plan(table, false, null, null);
    }
    Condition where = filter.where();
    return new Plan(
        table,
        true,
        KeyMatch.of(filter.keys(), table, renames),
        where == null ? null : where.bind(table, renames));
  }

  private boolean matches(TableName name) {
    return (schemas.isEmpty() || anyMatches(schemas, name.schema()))
        && (tables.isEmpty()
            || anyMatches(tables, name.table())
            || anyMatches(qualified(), name.toString()));
  }

  /** Or {@code sales*} would take in every table of a schema of that name. */
  private List<Pattern> qualified() {
    return filter.tables().stream()
        .filter(table -> table.contains("."))
        .map(Selector::pattern)
        .toList();
  }

  /** After a pass: refuses a key or a condition that fitted none of the tables that were named. */
  public void requireFit() {
    if (!tables.isEmpty()) {
      misfit()
          .ifPresent(
              message -> {
                throw new BadRequestException(message);
              });
    }
  }

  Optional<String> hint() {
    if (!originsMet.isEmpty() && Collections.disjoint(originsMet, filter.origins())) {
      return Optional.of(
          "No change in this range has that origin. These have changes: "
              + few(originsMet.stream()));
    }
    if (!filter.users().isEmpty() && !metUser && !plans.isEmpty()) {
      return Optional.of(
          "No row in this range has its user on record. See replicate.record-user in docs/users.md.");
    }
    if (plansById.isEmpty() || plansById.values().stream().anyMatch(Plan::named)) {
      return misfit();
    }
    return Optional.of(
        "No table of that exact name has changed rows in this range. A partition goes by its own name. These have: "
            + few(plansById.values().stream().map(plan -> plan.table().name().toString())));
  }

  private static String few(Stream<String> names) {
    List<String> all = names.distinct().sorted().toList();
    return all.stream().limit(FEW_NAMES).collect(joining(", "))
        + (all.size() > FEW_NAMES ? " and " + (all.size() - FEW_NAMES) + " more." : ".");
  }

  private Optional<String> misfit() {
    if (plans.values().stream().anyMatch(this::fits)) {
      return Optional.empty();
    }
    return plans.values().stream()
        .filter(plan -> plan.named() && !plan.table().columns().isEmpty())
        .min(Comparator.comparing(plan -> plan.table().name().toString()))
        .map(this::misfit);
  }

  private String misfit(Plan plan) {
    TableVersion table = plan.table();
    if (filter.where() != null && plan.where() == null) {
      return "--where names a column that %s does not have in this range. It has %s."
          .formatted(table.name(), String.join(", ", table.columnNames()));
    }
    return table.isBag()
        ? "--key: %s has no key. Use --where.".formatted(table.name())
        : "--key: the key of %s is (%s). Give one value for each column, with commas between."
            .formatted(table.name(), String.join(", ", table.key()));
  }

  private static <T> boolean allows(Set<T> wanted, @Nullable T value) {
    return wanted.isEmpty() || (value != null && wanted.contains(value));
  }

  private static boolean anyMatches(List<Pattern> patterns, String name) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
  }

  /** A name may be as it is, or in SQL's quotes. */
  private static Pattern pattern(String glob) {
    String unquoted =
        Pattern.compile("\"((?:[^\"]|\"\")+)\"")
            .matcher(glob)
            .replaceAll(quoted -> Matcher.quoteReplacement(quoted.group(1).replace("\"\"", "\"")));
    return Pattern.compile(
        Pattern.quote(glob) + "|" + Pattern.quote(unquoted).replace("*", "\\E.*\\Q"),
        Pattern.DOTALL);
  }
}
