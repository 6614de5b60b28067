package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.postgres.ObjectStep.Alteration;
import dev.hubcap.databases.postgres.ObjectStep.Comment;
import dev.hubcap.databases.postgres.ObjectStep.Definition;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the steps on everything but tables, for a database that has no Hubcap in it. Owners and
 * grants are set for the roles that it has.
 */
final class ObjectScript {
  private final List<DdlStatement> statements = new ArrayList<>();
  private final boolean baseline;

  private ObjectScript(boolean baseline) {
    this.baseline = baseline;
  }

  static List<DdlStatement> of(List<ObjectStep> steps, boolean baseline) {
    ObjectScript script = new ObjectScript(baseline);
    List<ObjectStep> drops = new ArrayList<>();
    for (ObjectStep step : steps) {
      switch (step.action()) {
        case OBJECT -> script.change(step, requireNonNull(step.address()));
        case OBJECT_DROP -> drops.add(step);
        case OBJECT_DEFAULTS -> script.changeRights(step);
      }
    }
    // Last, since the catalog does not know all that a view's functions use.
    steps.forEach(script::refresh);
    drops.forEach(step -> script.drop(step, drops));
    return script.statements;
  }

  /** A routine that lends its owner's rights must not lend those of whoever runs the script. */
  static DdlStatement handOver(String object, String owner, String definition) {
    return new DdlStatement("ALTER " + object + " OWNER TO " + Sql.name(owner))
        .excusing(definition.contains(" SECURITY DEFINER") ? List.of() : DdlStatement.NO_SUCH_ROLE);
  }

  private void change(ObjectStep step, ObjectAddress address) {
    if (step.formerly() != null) {
      address.renamesFrom(step.formerly()).forEach(sql -> add(step, sql, DdlStatement.MISSING));
    }
    Definition definition = step.definition();
    if (definition != null && definition.replaces() && definition.replacement() != null) {
      add(step, definition.replacement(), List.of());
    } else if (definition != null && !step.optional()) {
      add(step, definition.statement(), DdlStatement.EXISTS);
    }
    step.alterations().forEach(alteration -> alter(step, address, alteration));
    RoleName owner = step.owner();
    if (owner != null && !owner.administrator()) {
      add(
          step,
          handOver(address.sql(), owner.name(), definition == null ? "" : definition.statement()));
    } else if (owner != null && definition == null && !baseline) {
      add(step, address.alter("OWNER TO CURRENT_USER"), List.of());
    }
    changeRights(step);
    for (Comment comment : step.comments()) {
      add(
          step,
          "COMMENT ON " + subject(comment, address) + " IS " + Sql.literal(comment.text()),
          comment.part() == null ? List.of() : DdlStatement.MISSING);
    }
    if (step.position() != null) {
      statements.add(DdlStatement.advancing(address.sqlName(), step.position()));
    }
  }

  private void alter(ObjectStep step, ObjectAddress address, Alteration alteration) {
    String clause = alteration.clause();
    if (clause.startsWith("ADD VALUE ")) {
      // Not in a subtransaction, so that the value can be used as early as at the origin.
      statements.add(
          new DdlStatement(address.alter(clause.replaceFirst("^ADD VALUE", "$0 IF NOT EXISTS"))));
    } else {
      add(
          step,
          address.alterSetting(clause),
          alteration.lacks() != null
              ? DdlStatement.EXISTS
              : alteration.has() != null ? DdlStatement.MISSING : List.of());
    }
  }

  private static String subject(Comment comment, ObjectAddress address) {
    String part = comment.part();
    if (part == null) {
      return address.sql();
    }
    String name = requireNonNull(comment.name());
    return switch (part) {
      case "COLUMN" -> "COLUMN " + address.sqlName() + "." + Sql.name(name);
      case "INDEX" -> "INDEX " + Sql.name(new TableName(address.schema(), name));
      default ->
          "CONSTRAINT "
              + Sql.name(name)
              + " ON "
              + (address.is("DOMAIN") ? address.sql() : address.sqlName());
    };
  }

  private void changeRights(ObjectStep step) {
    step.revokes().forEach(privilege -> changeRight(step, privilege, false));
    step.grants().forEach(privilege -> changeRight(step, privilege, true));
  }

  /** An owner's and an administrator's own rights are left as this database has them. */
  private void changeRight(ObjectStep step, Privilege privilege, boolean added) {
    RoleName grantee = privilege.grantee();
    if (!privilege.toPublic() && (grantee == null || grantee.administrator())) {
      return;
    }
    String holder = GrantReplay.holder(privilege, "");
    Privilege.Defaults defaults = privilege.defaults();
    String sql;
    if (defaults == null) {
      sql =
          GrantReplay.statement(
              added,
              privilege.privilege()
                  + (privilege.column() == null ? "" : " (" + Sql.name(privilege.column()) + ")"),
              requireNonNull(step.address()).forGrant(),
              holder,
              privilege.option());
    } else {
      sql =
          "ALTER DEFAULT PRIVILEGES%s%s %s"
              .formatted(
                  defaults.creator().administrator()
                      ? ""
                      : " FOR ROLE " + Sql.name(defaults.creator().name()),
                  defaults.schema() == null ? "" : " IN SCHEMA " + Sql.name(defaults.schema()),
                  GrantReplay.statement(
                      added != defaults.denied(),
                      privilege.privilege(),
                      defaults.objects(),
                      holder,
                      privilege.option()));
    }
    RoleName grantor = privilege.grantor();
    // A grant that a role passed on must go when that role's own does.
    DdlStatement statement =
        (defaults != null || grantor == null || grantor.administrator()
                ? new DdlStatement(sql)
                : new DdlStatement(
                        "SET LOCAL ROLE " + Sql.name(grantor.name()) + "; " + sql + "; RESET ROLE")
                    .excusing(List.of("invalid_parameter_value")))
            .excusing(DdlStatement.NO_SUCH_ROLE);
    add(
        step,
        privilege.privilege().equals("MAINTAIN")
            ? statement.onlyIf(
                "current_setting('server_version_num')::int >= " + GrantReplay.FIRST_WITH_MAINTAIN)
            : statement);
  }

  private void refresh(ObjectStep step) {
    if (step.refresh() == null) {
      return;
    }
    statements.add(path(step.path()));
    add(
        step,
        "REFRESH MATERIALIZED VIEW "
            + requireNonNull(step.address()).sqlName()
            + (step.refresh() == ObjectStep.Refresh.EMPTY ? " WITH NO DATA" : ""),
        List.of());
    statements.add(path(List.of()));
  }

  private static DdlStatement path(List<String> schemas) {
    return new DdlStatement(
            schemas.stream()
                .map(schema -> Sql.name(schema) + ", ")
                .collect(joining("", "SET LOCAL search_path = pg_catalog, ", "pg_temp")))
        .asIncidental();
  }

  /** Those that one statement named go in one, since they may depend on each other. */
  private void drop(ObjectStep step, List<ObjectStep> all) {
    ObjectAddress address = requireNonNull(step.address());
    List<ObjectAddress> together =
        step.cascade() || address.table() != null
            ? List.of(address)
            : all.stream()
                .map(other -> requireNonNull(other.address()))
                .filter(other -> other.is(address.kind()))
                .toList();
    if (together.get(0).equals(address)) {
      statements.add(
          new DdlStatement(
              together.stream()
                  .map(ObjectAddress::sqlName)
                  .collect(
                      joining(
                          ", ",
                          "DROP " + address.kind() + " IF EXISTS ",
                          step.cascade() ? " CASCADE" : ""))));
    }
  }

  private void add(ObjectStep step, String sql, List<String> excuses) {
    add(step, new DdlStatement(sql).excusing(excuses));
  }

  private void add(ObjectStep step, DdlStatement statement) {
    statements.add(step.optional() ? statement.excusing(DdlStatement.MISSING) : statement);
  }
}
