package dev.hubcap.miner.filter;

import static java.util.Objects.requireNonNull;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.Transaction;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A filter at work. It looks at each table version once. */
public final class Selector {

  private final Filter filter;
  private final Renames renames;
  private final List<Pattern> schemas;
  private final Map<String, Pattern> tables = new HashMap<>();
  private final Map<TableVersion, Plan> plans = new HashMap<>();
  private final Map<Integer, Plan> plansById = new HashMap<>();
  private final Hints hints;

  Selector(Filter filter, Renames renames) {
    this.filter = filter;
    this.renames = renames;
    this.schemas = filter.schemas().stream().map(Selector::pattern).toList();
    filter.tables().forEach(table -> tables.put(table, pattern(table)));
    this.hints = new Hints(filter, plans.values(), plansById.values());
  }

  /** The change, or the part of a statement that concerns the filter's tables; or else null. */
  public @Nullable MinedChange select(MinedChange change) {
    Transaction transaction = change.transaction();
    if (!filter.span().contains(transaction)) {
      return null;
    }
    hints.noteInRange(change);
    MinedChange part =
        change.change() instanceof Change.Truncate || change.change() instanceof Change.Ddl
            ? change.keepingPlaces(place -> selectsStatement(change, place))
            : selectsRow(change) ? change : null;
    if (part == null
        || !allows(filter.operations(), change.operation())
        || !allows(filter.origins(), transaction.origin())
        || !allows(
            filter.transactionIds(),
            transaction.isLogged() ? transaction.commit().transactionId() : null)) {
      return null;
    }
    hints.noteUser(change);
    return allows(filter.users(), change.user()) ? part : null;
  }

  /** Whether the filter's schemas and tables take in this one, under any name that it has had. */
  public boolean selects(TableVersion table) {
    return plan(table).named();
  }

  /** The same, for a table of which only this name is known. */
  public boolean selects(TableName name) {
    return isInSchemas(name)
        && (tables.isEmpty() || filter.tables().stream().anyMatch(glob -> matches(glob, name)));
  }

  /** A search for rows is also shown what wiped them, though it cannot know which those were. */
  private boolean selectsStatement(MinedChange change, int place) {
    Plan plan = plan(change.tables().get(place));
    if (filter.keys().isEmpty() && filter.where() == null) {
      return plan.named();
    }
    return plan.fits(filter)
        && !(change.change() instanceof Change.Ddl ddl && !ddl.steps().get(place).drops());
  }

  private boolean selectsRow(MinedChange change) {
    Plan plan =
        change.change() instanceof Change.RowChange row
            ? plansById.computeIfAbsent(row.table(), id -> plan(change.table()))
            : plan(change.table());
    if (!plan.fits(filter) || (plan.key() != null && !hasKey(plan.key(), change))) {
      return false;
    }
    RowTest where = plan.where();
    return where == null
        || where.holds(change.before(), change.after())
        || (change.change() instanceof Change.Conflict conflict
            && where.holds(conflict.before(), conflict.incoming()));
  }

  private boolean hasKey(KeyMatch key, MinedChange change) {
    boolean matches = key.matches(change);
    hints.noteKey(change, matches);
    return matches;
  }

  private Plan plan(TableVersion table) {
    return plans.computeIfAbsent(table, this::newPlan);
  }

  private Plan newPlan(TableVersion table) {
    List<TableName> names = renames.namesOf(table).stream().filter(this::isInSchemas).toList();
    List<String> namedBy =
        filter.tables().stream()
            .filter(glob -> names.stream().anyMatch(name -> matches(glob, name)))
            .toList();
    if (tables.isEmpty() ? names.isEmpty() : namedBy.isEmpty()) {
      return new Plan(table, false, namedBy, null, null);
    }
    Condition where = filter.where();
    return new Plan(
        table,
        true,
        namedBy,
        KeyMatch.of(filter.keys(), table, renames),
        where == null ? null : where.bind(table, renames));
  }

  private boolean isInSchemas(TableName name) {
    return schemas.isEmpty()
        || schemas.stream().anyMatch(pattern -> pattern.matcher(name.schema()).matches());
  }

  /** The schema counts only after a dot, or {@code sales*} would take in a whole schema. */
  private boolean matches(String glob, TableName name) {
    Pattern pattern = requireNonNull(tables.get(glob));
    return pattern.matcher(name.table()).matches()
        || (glob.contains(".") && pattern.matcher(name.toString()).matches());
  }

  /** After a pass: refuses a key or a condition that fitted none of the tables that were named. */
  public void requireFit() {
    if (!tables.isEmpty()) {
      hints
          .misfit()
          .ifPresent(
              message -> {
                throw new BadRequestException(message);
              });
    }
  }

  /** A line for each thing that the search has left out unjudged, or that may be a slip. */
  public List<String> hints() {
    return hints.all();
  }

  private static <T> boolean allows(Set<T> wanted, @Nullable T value) {
    return wanted.isEmpty() || (value != null && wanted.contains(value));
  }

  /** A name may be as it is, or in SQL's quotes. */
  private static Pattern pattern(String glob) {
    return Pattern.compile(
        Pattern.quote(glob) + "|" + Pattern.quote(unquoted(glob)).replace("*", "\\E.*\\Q"),
        Pattern.DOTALL);
  }

  /** A filter's schema or table without SQL's quotes. */
  public static String unquoted(String glob) {
    return Pattern.compile("\"((?:[^\"]|\"\")+)\"")
        .matcher(glob)
        .replaceAll(quoted -> Matcher.quoteReplacement(quoted.group(1).replace("\"\"", "\"")));
  }
}
