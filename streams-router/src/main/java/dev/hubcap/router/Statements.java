package dev.hubcap.router;

import dev.hubcap.router.rules.Operation;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Applies rules to DDL and truncations, each of which can be about several tables. */
final class Statements {
  private Statements() {}

  /** The change without the tables that are skipped; null if none is left. Others pass. */
  static @Nullable Change without(Change change, BiPredicate<Operation, Integer> isSkipped) {
    if (change instanceof Change.Truncate truncate) {
      List<Integer> tables =
          truncate.tables().stream()
              .filter(table -> !isSkipped.test(Operation.TRUNCATE, table))
              .toList();
      return tables.isEmpty() ? null : new Change.Truncate(tables, truncate.restartIdentity());
    }
    if (change instanceof Change.Ddl ddl) {
      List<Change.DdlStep> steps =
          ddl.steps().stream()
              .filter(step -> !isSkipped.test(Operation.DDL, step.table()))
              .toList();
      return steps.isEmpty() ? null : new Change.Ddl(ddl.command(), steps);
    }
    return change;
  }
}
