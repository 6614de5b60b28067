package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one node names an object to another.
 *
 * @param kind the word that ALTER and DROP take, such as {@code ROUTINE}
 * @param table the table or view that a trigger, policy or rule is on
 * @param tableId that table's id, or the object's own if it is a table
 * @param arguments a routine's, as SQL
 */
record ObjectAddress(
    String kind,
    String schema,
    String name,
    @Nullable String table,
    @Nullable String tableId,
    @Nullable String arguments) {

  boolean is(String otherKind) {
    return kind.equals(otherKind);
  }

  /** The same object, where this node has another name for its table. */
  ObjectAddress at(TableName here) {
    return table == null
        ? new ObjectAddress(kind, here.schema(), here.table(), null, tableId, null)
        : new ObjectAddress(kind, here.schema(), name, here.table(), tableId, null);
  }

  ObjectAddress inSchema(String other) {
    return new ObjectAddress(kind, other, name, table, tableId, arguments);
  }

  /** Without the kind. */
  String sqlName() {
    if (table != null) {
      return Sql.name(name) + " ON " + sqlTable();
    }
    if (is("SCHEMA") || is("EXTENSION")) {
      return Sql.name(name);
    }
    return Sql.name(new TableName(schema, name)) + (arguments == null ? "" : "(" + arguments + ")");
  }

  String sql() {
    return kind + " " + sqlName();
  }

  String alter(String clause) {
    return "ALTER " + sql() + " " + clause;
  }

  /** The statements that bring the object here from another address. */
  List<String> renamesFrom(ObjectAddress formerly) {
    List<String> statements = new ArrayList<>();
    ObjectAddress moved = is("SCHEMA") ? formerly : formerly.inSchema(schema);
    if (!moved.equals(formerly)) {
      statements.add(formerly.alter("SET SCHEMA " + Sql.name(schema)));
    }
    if (!moved.name().equals(name)) {
      statements.add(moved.alter("RENAME TO " + Sql.name(name)));
    }
    return statements;
  }

  /** As GRANT names it. */
  String forGrant() {
    return (kind.endsWith("VIEW") ? "TABLE" : kind) + " " + sqlName();
  }

  /** A trigger or a rule is switched on and off through its table. */
  String alterSetting(String clause) {
    return table == null
        ? alter(clause)
        : "ALTER TABLE ONLY %s %s %s %s".formatted(sqlTable(), clause, kind, Sql.name(name));
  }

  private String sqlTable() {
    return Sql.name(new TableName(schema, requireNonNull(table)));
  }

  @Override
  public String toString() {
    return kind.toLowerCase(Locale.ROOT) + " " + sqlName().replace("\"", "");
  }
}
