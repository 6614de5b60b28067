package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.ObjectStep.Definition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles a definition from another node against the one that this node has under that name. */
final class DefinitionReplay {
  private final NodeObjects objects;
  private final Session session;

  private final boolean copies;

  DefinitionReplay(NodeObjects objects, boolean copies) {
    this.copies = copies;
    this.objects = objects;
    this.session = objects.session();
  }

  /**
   * Replaces the object, keeps it, or refuses. Two nodes that replace it at once would otherwise
   * swap their definitions.
   *
   * @return the revisions to note, the present one last
   */
  List<String> settle(ObjectStep step, Definition theirs, ObjectAddress address, ObjectState here) {
    List<String> had = requireNonNullElse(here.revisions(), List.of());
    String present = had.isEmpty() ? null : had.get(had.size() - 1);
    // A copy brings up to date what the node once had from others, and leaves alone what is its
    // own.
    boolean follows =
        copies
            ? present != null && !present.isEmpty()
            : theirs.replaces()
                && (present == null || theirs.base() == null || present.equals(theirs.base()));
    if (follows && theirs.replacement() != null) {
      if (!isSameText(theirs, here)) {
        objects.run(step.runner(), theirs.replacement());
      }
      return List.of(theirs.revision());
    }
    // This node has run the same migration, and is further on in it.
    if (!copies && had.contains(theirs.revision())) {
      return List.of();
    }
    if (!isSame(step, theirs, address, here)) {
      throw NodeException.refused(
          "Node %s defines the %s differently. Drop it there or make it match, under hubcap.tag_transaction, and try again."
              .formatted(session.node(), address));
    }
    // Servers of two versions spell it differently, and every node must settle on the same digest.
    return present == null
        ? List.of(theirs.revision())
        : Stream.of(present, theirs.revision()).sorted().toList();
  }

  private boolean isSame(
      ObjectStep step, Definition theirs, ObjectAddress address, ObjectState here) {
    if (!theirs.mustMatch() || isSameText(theirs, here)) {
      return true;
    }
    if (address.is("EXTENSION")) {
      return withoutVersion(theirs.statement()).equals(withoutVersion(here.statement()));
    }
    String trial =
        address.is("MATERIALIZED VIEW")
            ? "DROP " + address.sql() + " CASCADE; " + theirs.statement()
            : theirs.replacement();
    if (trial == null) {
      return false;
    }
    // Each version prints a query in its own way, so this server must print both.
    session.execute("SAVEPOINT trial");
    try {
      objects.run(step.runner(), trial);
      return isSameText(objects.get(address).statement(), here.statement());
    } catch (NodeException e) {
      if (e.kind() != NodeException.Kind.REFUSED) {
        throw e;
      }
      return false;
    } finally {
      session.execute("ROLLBACK TO trial; RELEASE trial");
    }
  }

  private static boolean isSameText(Definition theirs, ObjectState here) {
    // A function's body is kept to the letter.
    return here.kind().equals("ROUTINE")
        ? theirs.statement().equals(here.statement())
        : isSameText(theirs.statement(), here.statement());
  }

  private static boolean isSameText(@Nullable String one, @Nullable String other) {
    return one != null
        && other != null
        && DeparsedSql.canonical(one).equals(DeparsedSql.canonical(other));
  }

  private static String withoutVersion(@Nullable String statement) {
    return String.valueOf(statement).replaceFirst(" VERSION '[^']*'$", "");
  }
}
