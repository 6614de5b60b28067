package dev.hubcap.it.simulation;

import dev.hubcap.router.conflict.ConfiguredRules;
import dev.hubcap.router.conflict.Conflict;
import dev.hubcap.router.conflict.ConflictRules;
import dev.hubcap.router.conflict.Policy;
import dev.hubcap.router.conflict.Resolution;
import dev.hubcap.router.conflict.Rule;
import dev.hubcap.router.conflict.TableGlob;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The conflict rules that histories run under. All have one additive column. */
final class RuleSets {
  private static final TableGlob ALL = new TableGlob("*.*");
  private static final Rule SUMS = new Rule.Additive(ALL, List.of("sum"));

  static final List<ConflictRules> CONFIGURED =
      Stream.concat(
              Stream.of(
                      new Policy.Latest(),
                      new Policy.Earliest(),
                      new Policy.Hub(),
                      new Policy.Priority(List.of("s2", "hub")),
                      new Policy.Extreme("a", true),
                      new Policy.Extreme("a", false))
                  .<Rule>flatMap(
                      policy ->
                          Stream.of(
                              new Rule.Table(ALL, policy, false),
                              new Rule.Table(ALL, policy, true))),
              Stream.of(new Rule.Group(ALL, List.of("a", "b"), new Policy.Earliest())))
          .<ConflictRules>map(rule -> ConfiguredRules.of(List.of(SUMS, rule)))
          .toList();

  private RuleSets() {}

  /** The default half of the time. A resolver that may delete has no sums to keep. */
  static ConflictRules pick(SplittableRandom random, boolean mayDelete) {
    return switch (random.nextInt(4)) {
      case 0 -> CONFIGURED.get(random.nextInt(CONFIGURED.size()));
      case 1 -> capricious(random, mayDelete);
      default -> CONFIGURED.get(0);
    };
  }

  /** Answers a clash with values that nobody wrote, and never the same way twice. */
  private static ConflictRules capricious(SplittableRandom random, boolean mayDelete) {
    ConflictRules latest = CONFIGURED.get(0);
    return new ConflictRules() {
      @Override
      public List<List<Integer>> groups(TableVersion table) {
        return latest.groups(table);
      }

      @Override
      public Resolution resolve(Conflict conflict) {
        Row merged = latest.resolve(conflict).row();
        Row row =
            merged != null
                ? merged
                : conflict.after() != null ? conflict.after() : conflict.agreed();
        return new Resolution(
            row == null || (mayDelete && random.nextInt(4) == 0)
                ? null
                : Tables.with(row, Tables.A, random.nextInt(3)),
            "capricious");
      }

      @Override
      public List<Integer> additive(TableVersion table) {
        return latest.additive(table);
      }
    };
  }
}
