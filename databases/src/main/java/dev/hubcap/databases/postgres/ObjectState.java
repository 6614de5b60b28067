package dev.hubcap.databases.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object as this node has it now, from {@code hubcap.object_at}.
 *
 * @param has its members and settings, as {@link ObjectStep.Alteration} names them
 * @param revisions the definitions that it has had, the present one last; null if it is not
 *     replicated
 */
record ObjectState(
    String kind,
    @Nullable String statement,
    List<String> has,
    @Nullable RoleName owner,
    List<Privilege> grants,
    boolean populated,
    @Nullable List<String> revisions) {

  boolean has(String part) {
    return has.contains(part)
        // A name must match exactly. Only SQL has several spellings.
        || (part.contains("(")
            && has.stream()
                .map(DeparsedSql::canonical)
                .anyMatch(DeparsedSql.canonical(part)::equals));
  }
}
