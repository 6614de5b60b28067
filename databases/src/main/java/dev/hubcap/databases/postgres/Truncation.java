package dev.hubcap.databases.postgres;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Empties tables, each with the rights that its code may have. */
final class Truncation {
  private static final String REFERENCED_FROM_OUTSIDE =
      "EXISTS (SELECT FROM pg_constraint, (SELECT ?::text[]::regclass[] AS doomed) d WHERE contype = 'f' AND confrelid = ANY (doomed) AND conrelid <> ALL (doomed))";

  private Truncation() {}

  static void run(Session session, List<TableDescription> tables, boolean restartIdentity) {
    List<TableAccess> claimed =
        tables.stream()
            .map(
                table ->
                    TableAccess.claim(
                        session,
                        TargetTable.named(session, table.tableName(), table.storedColumns())))
            .toList();
    // A table that runs no code goes with its owner's others, since a foreign key may join them.
    Map<String, TableAccess> guards = new HashMap<>();
    claimed.forEach(access -> access.owner().ifPresent(owner -> guards.putIfAbsent(owner, access)));
    Map<String, List<TableAccess>> byRole = new LinkedHashMap<>();
    for (int index = 0; index < tables.size(); index++) {
      String owner = claimed.get(index).owner().orElse(tables.get(index).owner());
      byRole
          .computeIfAbsent(guards.containsKey(owner) ? owner : "", unused -> new ArrayList<>())
          .add(claimed.get(index));
    }
    byRole.forEach(
        (role, group) ->
            empty(session, guards.getOrDefault(role, group.get(0)), group, restartIdentity));
  }

  private static void empty(
      Session session, TableAccess way, List<TableAccess> group, boolean restartIdentity) {
    List<String> names = group.stream().map(access -> Sql.name(access.table())).toList();
    // The origin's list lacks partitioned parents, without which TRUNCATE is refused.
    if (session.holds(REFERENCED_FROM_OUTSIDE, (Object) names.toArray(String[]::new))) {
      for (TableAccess access : group) {
        access.write(List.of(new TableStatement("DELETE FROM ONLY " + Sql.name(access.table()))));
      }
    } else {
      way.write(
          List.of(
              new TableStatement(
                  "TRUNCATE ONLY "
                      + String.join(", ONLY ", names)
                      + (restartIdentity ? " RESTART IDENTITY" : ""))));
    }
  }
}
