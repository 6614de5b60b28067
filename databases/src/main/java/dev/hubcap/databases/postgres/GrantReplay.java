package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Grants and revokes what the origin did. Other rights on this node stay as they are. */
final class GrantReplay {
  static final int FIRST_WITH_MAINTAIN = 170000;

  private final NodeObjects objects;
  private final LocalRoles roles;
  private final LocalTables tables;

  /** A privilege in this node's names. The holder is SQL. */
  private record Right(
      @Nullable RoleName grantor,
      String holder,
      String privilege,
      boolean option,
      @Nullable String column) {
    boolean grantsTheSameAs(Right other) {
      return holder.equals(other.holder)
          && privilege.equals(other.privilege)
          && option == other.option
          && Objects.equals(column, other.column);
    }
  }

  /** What one statement can cover. */
  private record Batch(@Nullable RoleName grantor, String holder, boolean option) {}

  GrantReplay(NodeObjects objects, LocalTables tables) {
    this.tables = tables;
    this.objects = objects;
    this.roles = objects.roles();
  }

  void replay(ObjectStep step, ObjectAddress address) {
    if (step.revokes().isEmpty() && step.grants().isEmpty()) {
      return;
    }
    String owner = requireNonNull(objects.get(address).owner()).name();
    change(step, address, owner, rights(step.revokes().stream(), owner, address), false);
    change(step, address, owner, rights(step.grants().stream(), owner, address), true);
  }

  private void change(
      ObjectStep step, ObjectAddress address, String owner, List<Right> rights, boolean grant) {
    rights.stream()
        .collect(
            groupingBy(
                right -> new Batch(right.grantor(), right.holder(), right.option()),
                LinkedHashMap::new,
                toList()))
        .forEach(
            (batch, members) -> {
              // Looked at anew each time, since a revoke cascades.
              List<Right> due = undone(address, owner, members, grant);
              if (due.isEmpty()) {
                return;
              }
              String sql =
                  statement(
                      grant,
                      due.stream().map(GrantReplay::spell).collect(joining(", ")),
                      address.forGrant(),
                      batch.holder(),
                      batch.option());
              RoleName role = batch.grantor() == null ? step.runner() : batch.grantor();
              objects.run(role, sql);
              // The server only warns of a grant that the role may not make.
              if (!undone(address, owner, due, grant).isEmpty()) {
                throw objects.refusal(
                    roles.acting(role), sql, "the object belongs to " + owner, null);
              }
            });
  }

  private List<Right> undone(ObjectAddress address, String owner, List<Right> due, boolean grant) {
    List<Right> held = rights(objects.get(address).grants().stream(), owner, address);
    return due.stream()
        .filter(right -> grant ? !isGiven(right, held) : held.contains(right))
        .toList();
  }

  /** What another role granted as well must outlast the owner's grant, so it counts apart. */
  private static boolean isGiven(Right right, List<Right> held) {
    return held.contains(right)
        || (right.grantor() == null && held.stream().anyMatch(right::grantsTheSameAs));
  }

  private List<Right> rights(Stream<Privilege> privileges, String owner, ObjectAddress address) {
    return privileges
        .filter(this::applies)
        .flatMap(
            privilege -> {
              String holder = holder(privilege, owner);
              RoleName grantor = privilege.grantor();
              RoleName by = grantor == null || grantor.administrator() ? null : grantor;
              return privilege.column() == null
                  ? Stream.of(
                      new Right(by, holder, privilege.privilege(), privilege.option(), null))
                  : tables.column(address, privilege.columnId(), privilege.column()).stream()
                      .map(
                          column ->
                              new Right(
                                  by, holder, privilege.privilege(), privilege.option(), column));
            })
        .toList();
  }

  /** An administrator needs no grant, and a server before 17 has no MAINTAIN. */
  private boolean applies(Privilege privilege) {
    RoleName grantee = privilege.grantee();
    if (grantee != null && (!roles.exists(grantee) || roles.isOwn(grantee))) {
      return false;
    }
    return !privilege.privilege().equals("MAINTAIN")
        || objects.session().number("SHOW server_version_num") >= FIRST_WITH_MAINTAIN;
  }

  void replayDefaults(ObjectStep step) {
    step.revokes().forEach(privilege -> changeDefault(step, privilege, false));
    step.grants().forEach(privilege -> changeDefault(step, privilege, true));
    objects.adopt(null, List.of());
  }

  private void changeDefault(ObjectStep step, Privilege privilege, boolean added) {
    Privilege.Defaults defaults = requireNonNull(privilege.defaults());
    if (!applies(privilege)
        || (!added && !roles.exists(defaults.creator()) && !defaults.creator().administrator())) {
      return;
    }
    String creator = roles.acting(defaults.creator());
    objects.run(
        step.runner(),
        "ALTER DEFAULT PRIVILEGES FOR ROLE %s%s %s"
            .formatted(
                Sql.name(creator),
                defaults.schema() == null ? "" : " IN SCHEMA " + Sql.name(defaults.schema()),
                statement(
                    added != defaults.denied(),
                    privilege.privilege(),
                    defaults.objects(),
                    holder(privilege, creator),
                    privilege.option())));
  }

  static String holder(Privilege privilege, String owner) {
    if (privilege.toPublic()) {
      return "PUBLIC";
    }
    return Sql.name(privilege.grantee() == null ? owner : privilege.grantee().name());
  }

  private static String spell(Right right) {
    return right.privilege()
        + (right.column() == null ? "" : " (" + Sql.name(right.column()) + ")");
  }

  static String statement(
      boolean grant, String privileges, String target, String holder, boolean option) {
    return grant
        ? "GRANT %s ON %s TO %s%s"
            .formatted(privileges, target, holder, option ? " WITH GRANT OPTION" : "")
        : "REVOKE %s%s ON %s FROM %s CASCADE"
            .formatted(option ? "GRANT OPTION FOR " : "", privileges, target, holder);
  }
}
