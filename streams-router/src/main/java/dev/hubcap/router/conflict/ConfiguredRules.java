package dev.hubcap.router.conflict;

import dev.hubcap.api.ConflictResolver;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Settles conflicts by a list of rules. Those that name a table exactly go before those with a
 * star, and otherwise the list's order holds.
 */
public final class ConfiguredRules implements ConflictRules {
  private final List<Rule> rules;
  private final Map<Policy, UserResolver> resolvers = new HashMap<>();
  private final Map<TableVersion, TablePlan> plans = new HashMap<>();

  ConfiguredRules(List<Rule> rules, Function<Policy.Resolver, ConflictResolver> loader) {
    this.rules =
        rules.stream().sorted(Comparator.comparing(rule -> !rule.tables().isExact())).toList();
    for (Rule rule : rules) {
      if (rule instanceof Rule.Table table && table.policy() instanceof Policy.Resolver named) {
        resolvers.computeIfAbsent(
            named, absent -> new UserResolver(named.className(), loader.apply(named)));
      }
    }
  }

  /**
   * Loads the resolvers at once, so that a wrong one shows at start-up.
   *
   * @throws IllegalArgumentException with a message for the user, if one cannot be loaded
   */
  public static ConfiguredRules of(List<Rule> rules) {
    return new ConfiguredRules(
        rules,
        named -> UserJar.load(ConflictResolver.class, "resolver", named.className(), named.jar()));
  }

  /** Different columns merge, and a clash goes to the later commit. */
  public static ConfiguredRules defaults() {
    return of(List.of());
  }

  @Override
  public List<Integer> additive(TableVersion table) {
    return plan(table).additive();
  }

  @Override
  public List<List<Integer>> groups(TableVersion table) {
    return plan(table).groups();
  }

  @Override
  public Resolution resolve(Conflict conflict) {
    TablePlan plan = plan(conflict.table());
    Row agreed = conflict.agreed();
    Row before = conflict.before();
    Row after = conflict.after();
    return agreed == null || before == null || after == null
        ? ofWholeRow(plan, conflict)
        : ofUpdates(plan, conflict, new Merge(plan, conflict, agreed, before, after));
  }

  private Resolution ofWholeRow(TablePlan plan, Conflict conflict) {
    Set<String> decided = new TreeSet<>();
    boolean wins = plan.referee().incomingWins(conflict, conflict.rivals().values(), decided);
    Row row = wins ? conflict.after() : conflict.agreed();
    UserResolver resolver = resolvers.get(plan.policy());
    boolean bothDeleted = conflict.after() == null && conflict.agreed() == null;
    if (resolver == null || conflict.rivals().isEmpty() || bothDeleted) {
      return new Resolution(row, String.join(",", decided));
    }
    List<Integer> all = IntStream.range(0, conflict.table().columns().size()).boxed().toList();
    return new Resolution(resolver.ask(conflict, all, row), plan.policy().label());
  }

  private Resolution ofUpdates(TablePlan plan, Conflict conflict, Merge merge) {
    UserResolver resolver = merge.contested().isEmpty() ? null : resolvers.get(plan.policy());
    Row merged = merge.row();
    if (resolver == null) {
      return new Resolution(merged, merge.rule());
    }
    Row answer = resolver.ask(conflict, merge.contested(), merged);
    String label = plan.policy().label();
    return answer == null
        ? new Resolution(null, label)
        : new Resolution(withOwnRules(plan, answer, merged), merge.ruleWith(Set.of(label)));
  }

  /** A resolver that just picks a side must not lose an increment, or undo a group's rule. */
  private static Row withOwnRules(TablePlan plan, Row answer, Row merged) {
    boolean[] ruled = new boolean[merged.size()];
    for (TablePlan.Unit unit : plan.units()) {
      unit.places().forEach(place -> ruled[place] = unit.claim() != TablePlan.Claim.TABLE);
    }
    return Row.build(ruled.length, place -> (ruled[place] ? merged : answer).value(place));
  }

  private TablePlan plan(TableVersion table) {
    return plans.computeIfAbsent(table, absent -> TablePlan.of(absent, rules));
  }
}
