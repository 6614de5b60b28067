package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.TableDescription.Kind;
import dev.hubcap.schemas.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a step's statements with no more than its role's rights, and reads what they left. */
final class StepRunner implements StepTarget {
  private final Session session;
  private final Catalog catalog;
  private final RoleRunner roles;
  private final String self;
  private final Map<TableName, TableDescription> described = new HashMap<>();

  StepRunner(Session session) {
    this.session = session;
    this.catalog = new Catalog(session);
    this.roles = new RoleRunner(session);
    this.self = session.texts("SELECT session_user").get(0);
  }

  @Override
  public TableDescription here(DefinitionStep step) {
    return described.computeIfAbsent(step.table().tableName(), catalog::describe);
  }

  String orSelf(@Nullable String role) {
    return Objects.requireNonNullElse(role, self);
  }

  @Override
  public void run(DefinitionStep step, List<String> statements) {
    if (!statements.isEmpty()) {
      runAs(roleFor(step), step, statements);
    }
  }

  @Override
  public void runChecking(DefinitionStep step, List<String> statements) {
    if (!statements.isEmpty()) {
      ForcedRowSecurity.lifted(
          session,
          roleFor(step),
          Stream.concat(
              Stream.of(step.table().sqlName()),
              Stream.concat(step.table().relatives(), here(step).relatives())),
          () -> run(step, statements));
    }
  }

  /** A table that the spoke had keeps its owner, unless that is Hubcap's user. */
  private String roleFor(DefinitionStep step) {
    return step.isCopy() && !here(step).ownedByHubcap() ? here(step).owner() : orSelf(step.role());
  }

  /** For definitions that the step's role did not write. */
  void runAsOwner(DefinitionStep step, List<String> statements) {
    if (!statements.isEmpty()) {
      runAs(here(step).owner(), step, statements, true);
    }
  }

  void runAs(String role, DefinitionStep step, List<String> statements) {
    runAs(role, step, statements, step.isCopy());
  }

  private void runAs(
      String role, DefinitionStep step, List<String> statements, boolean mayLackRights) {
    TableDescription table = step.table();
    boolean lends = mayLackRights && !role.equals(self);
    if (lends) {
      session.update(
          "SELECT hubcap.lend(?, to_regclass(?), ?, ?, ARRAY(SELECT to_regclass(unnest(?::text[]))::oid))",
          role,
          table.sqlName(),
          table.schema(),
          table.schemas(),
          table.relatives().toArray(String[]::new));
    }
    roles.execute(role, String.join(";\n", statements), path(step));
    if (lends) {
      session.execute("SELECT hubcap.take_back()");
    }
    described.clear();
  }

  @Override
  public boolean holds(DefinitionStep step, String query) {
    return Boolean.parseBoolean(ask(step, query));
  }

  @Override
  public boolean everHad(String tableId, Map<String, ?> shapePart) {
    return catalog.everHad(tableId, shapePart);
  }

  /** Runs a query of one value on the table's rows. Planning it can run the owner's code. */
  String ask(DefinitionStep step, String query) {
    return seeingAllRows(step, () -> roles.texts(orSelf(step.role()), query, path(step)).get(0));
  }

  @Override
  public void write(DefinitionStep step, String statement) {
    seeingAllRows(
        step,
        () -> {
          run(step, List.of(statement, "SET CONSTRAINTS ALL IMMEDIATE"));
          return statement;
        });
  }

  private String seeingAllRows(DefinitionStep step, Supplier<String> work) {
    String table = step.table().sqlName();
    if (!session.holds("relforcerowsecurity FROM pg_class WHERE oid = ?::regclass", table)) {
      return work.get();
    }
    session.execute("ALTER TABLE ONLY " + table + " NO FORCE ROW LEVEL SECURITY");
    String result = work.get();
    session.execute("ALTER TABLE ONLY " + table + " FORCE ROW LEVEL SECURITY");
    return result;
  }

  /** Definitions are qualified, but a function's body may call others by their bare names. */
  private static List<String> path(DefinitionStep step) {
    return step.table().requires().stream().anyMatch(needed -> needed.kind() == Kind.FUNCTION)
        ? step.path()
        : List.of();
  }

  @Override
  public NodeException clash(DefinitionStep step, String found, String mend) {
    return NodeException.refused(
        "Table %s at node %s %s, so two changes to it clash. To let the arriving one win, %s there under hubcap.tag_transaction, and retry."
            .formatted(step.table().tableName(), session.node(), found, mend));
  }
}
