package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.postgres.ObjectStep.Comment;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sets the comments on an object and its parts. */
record CommentReplay(NodeObjects objects, LocalTables tables) {
  void replay(ObjectStep step, ObjectAddress address) {
    List<String> statements = new ArrayList<>();
    for (Comment comment : step.comments()) {
      target(comment, address)
          .ifPresent(
              target ->
                  statements.add("COMMENT ON " + target + " IS " + Sql.literal(comment.text())));
    }
    if (!statements.isEmpty()) {
      objects.run(step.runner(), String.join(";\n", statements));
    }
  }

  /** Empty for a part of a table that this node's table does not have. */
  private Optional<String> target(Comment comment, ObjectAddress address) {
    String part = comment.part();
    if (part == null) {
      return Optional.of(address.sql());
    }
    String name = requireNonNull(comment.name());
    if (part.equals("COLUMN")) {
      return tables
          .column(address, comment.columnId(), name)
          .map(column -> "COLUMN " + address.sqlName() + "." + Sql.name(column));
    }
    if (address.is("DOMAIN")) {
      return Optional.of("CONSTRAINT " + Sql.name(name) + " ON " + address.sql());
    }
    return Optional.of(
            part.equals("INDEX")
                ? "INDEX " + Sql.name(new TableName(address.schema(), name))
                : "CONSTRAINT " + Sql.name(name) + " ON " + address.sqlName())
        .filter(unused -> objects.get(address).has().contains(part + " " + name));
  }
}
