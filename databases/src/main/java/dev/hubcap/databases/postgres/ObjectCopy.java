package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Copies the hub's objects, other than tables, to a spoke that lacks them. The spoke's session must
 * be applying and in a transaction. Each part may be repeated.
 */
final class ObjectCopy {
  private final Session spoke;
  private final NodeObjects objects;
  private final List<Listed> steps;

  private record Listed(boolean afterTables, ObjectStep step) {}

  ObjectCopy(Session hub, Session spoke) {
    this.spoke = spoke;
    this.objects = new NodeObjects(spoke);
    this.steps =
        hub.query(
            "SELECT after_tables, step FROM hubcap.copy_steps()",
            row -> new Listed(row.getBoolean(1), Json.read(row.getString(2), ObjectStep.class)));
  }

  /** Schemas, extensions, types, functions and whatever else needs no table. */
  void beforeTables() {
    boolean reshaped = spoke.holds("reshapes <> '[]' FROM hubcap.ddl_policy");
    // Now, so that a missing role does not show only when the rows have been copied.
    objects
        .roles()
        .require(
            steps.stream()
                .map(Listed::step)
                .filter(step -> !reshaped || (step.needs().isEmpty() && !isOnTable(step)))
                .toList());
    copy(false);
  }

  /** The rest. The tables must be filled, finished and replicated, with the hub's ids. */
  void afterTables() {
    copy(true);
  }

  private void copy(boolean afterTables) {
    ObjectReplay replay = new ObjectReplay(objects, true);
    Set<String> known =
        new HashSet<>(spoke.texts("SELECT unnest(revisions) FROM hubcap.known_object"));
    List<ObjectStep> due =
        steps.stream()
            .filter(listed -> listed.afterTables() == afterTables)
            .map(Listed::step)
            .filter(step -> !replay.isLeftOut(step) && isLacking(step, known))
            .toList();
    objects.roles().require(due);
    for (ObjectStep step : due) {
      if (step.address() == null) {
        new GrantReplay(objects).replayDefaults(step);
      } else {
        withRightToCreate(step, () -> replay.change(step));
      }
    }
    // Last, since the catalog does not know all that a view's functions use.
    due.forEach(replay::refresh);
  }

  /** What a spoke has had from the hub is kept up by apply, which may be behind the hub. */
  private boolean isLacking(ObjectStep step, Set<String> known) {
    if (step.address() == null) {
      return !spoke.holds("EXISTS (SELECT FROM hubcap.known_object WHERE objid = 0)");
    }
    return step.definition() == null || !known.contains(step.definition().revision());
  }

  /** An owner need not be able to create in its object's schema: a superuser may have given it. */
  private void withRightToCreate(ObjectStep step, Runnable work) {
    ObjectAddress address = requireNonNull(step.address());
    String owner = objects.roles().acting(step.owner() == null ? step.runner() : step.owner());
    List<String> lacking =
        address.is("SCHEMA")
            ? List.of()
            : spoke.texts(
                "SELECT needed FROM pg_namespace, unnest('{USAGE,CREATE}'::text[]) needed WHERE nspname = ? AND nspname <> 'pg_catalog' AND NOT has_schema_privilege(?, oid, needed)",
                address.schema(),
                owner);
    String loan = String.join(", ", lacking) + " ON SCHEMA " + Sql.name(address.schema());
    if (!lacking.isEmpty()) {
      objects.run(null, "GRANT " + loan + " TO " + Sql.name(owner));
    }
    work.run();
    if (!lacking.isEmpty()) {
      objects.run(null, "REVOKE " + loan + " FROM " + Sql.name(owner));
    }
  }

  private static boolean isOnTable(ObjectStep step) {
    return step.address() != null && step.address().tableId() != null;
  }
}
