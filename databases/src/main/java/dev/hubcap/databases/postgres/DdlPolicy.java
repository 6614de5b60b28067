package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableReshape;
import dev.hubcap.schemas.Tag;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the configuration says of DDL on one node. It is kept in the node, where the event triggers
 * and {@link DdlReplay} read it.
 *
 * @param mayIssue whether DDL and TRUNCATE on replicated things may begin here
 * @param sentTags those that do not keep a transaction on the node
 * @param userTables those whose writers are named in the log
 */
public record DdlPolicy(
    boolean mayIssue, List<Tag> sentTags, List<TableReshape> reshapes, TablePatterns userTables) {
  /** Briefly locks each replicated table that gains or loses a trigger. */
  void save(Session session) {

    session.update(
        "SELECT hubcap.save_ddl_policy(?, ?, ?::jsonb, ?, ?, ?)",
        mayIssue,
        sentTags.stream().map(Tag::hex).toArray(String[]::new),
        Json.write(reshapes),
        patterns(reshapes.stream()),
        patterns(reshapes.stream().filter(TableReshape::partial)),
        userTables.include().toArray(String[]::new));
  }

  private static String[] patterns(Stream<TableReshape> some) {
    return TablePatterns.ofGlobs(some.map(TableReshape::tables).toList(), List.of())
        .include()
        .toArray(String[]::new);
  }
}
