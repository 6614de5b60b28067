package dev.hubcap.databases.postgres;

import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.NodeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds this node's role for another node's. Roles are not replicated, and go by their names. */
final class LocalRoles {
  private final Session session;
  private final String own;
  private final Map<String, Standing> standings = new HashMap<>();

  private enum Standing {
    MISSING,
    /** Hubcap's user lacks its rights. */
    FOREIGN,
    /** The same, and should not be given them. */
    SUPERUSER,
    USABLE
  }

  LocalRoles(Session session) {
    this.session = session;
    this.own = session.texts("SELECT session_user").get(0);
  }

  /** Who acts or owns here in the role's place. Null stands for Hubcap's user. */
  String acting(@Nullable RoleName role) {
    return role == null || (role.administrator() && standing(role) != Standing.USABLE)
        ? own
        : role.name();
  }

  boolean isOwn(RoleName role) {
    return role.name().equals(own);
  }

  boolean exists(RoleName role) {
    return standing(role) != Standing.MISSING;
  }

  /** Refuses, with all that there is to run, unless the steps' roles are here and within reach. */
  void require(List<ObjectStep> steps) {
    List<RoleName> actors = ordinary(steps.stream().flatMap(ObjectStep::actors));
    List<String> mends = new ArrayList<>();
    ordinary(Stream.concat(actors.stream(), steps.stream().flatMap(ObjectStep::beneficiaries)))
        .stream()
        .filter(role -> !exists(role))
        .forEach(role -> mends.add("CREATE ROLE " + quoted(role.name()) + ";"));
    List<RoleName> outOfReach =
        actors.stream()
            .filter(
                role -> standing(role) == Standing.MISSING || standing(role) == Standing.FOREIGN)
            .toList();
    if (!outOfReach.isEmpty() && !RightsCheck.isSuperuser(session)) {
      mends.add(
          outOfReach.stream()
              .map(role -> quoted(role.name()))
              .collect(joining(", ", "GRANT ", " TO " + quoted(own) + ";")));
    }
    if (!mends.isEmpty()) {
      throw NodeException.refused(
          "Node %s lacks roles that own objects or hold rights on them, or Hubcap's user lacks their rights. Roles are not replicated. On that node, run: %s"
              .formatted(session.node(), String.join(" ", mends)));
    }
  }

  private static List<RoleName> ordinary(Stream<RoleName> roles) {
    return roles.filter(role -> !role.administrator()).distinct().toList();
  }

  private String quoted(String name) {
    return session.texts("SELECT quote_ident(?)", name).get(0);
  }

  private Standing standing(RoleName role) {
    return standings.computeIfAbsent(
        role.name(),
        name ->
            session
                .first(
                    "SELECT CASE WHEN pg_has_role(session_user, oid, 'USAGE') THEN 'USABLE' WHEN rolsuper THEN 'SUPERUSER' ELSE 'FOREIGN' END FROM pg_roles WHERE rolname = ?",
                    row -> Standing.valueOf(row.getString(1)),
                    name)
                .orElse(Standing.MISSING));
  }
}
