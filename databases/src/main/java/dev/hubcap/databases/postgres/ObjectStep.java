package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one statement did to one object, as {@code objects-steps.sql} writes it. For a copy it is
 * all that makes the object. What did not change is null or empty.
 *
 * @param runner the role that ran the statement; null for Hubcap's user
 * @param path the schemas in which code that a refresh runs looks for names
 * @param address null for default privileges
 * @param optional whether a node may well be without the object
 * @param position for a sequence, the first value not given at the origin
 */
record ObjectStep(
    Action action,
    @Nullable RoleName runner,
    List<String> path,
    @Nullable ObjectAddress address,
    @Nullable ObjectAddress formerly,
    List<Need> needs,
    boolean optional,
    @Nullable Definition definition,
    List<Alteration> alterations,
    @Nullable RoleName owner,
    List<Privilege> revokes,
    List<Privilege> grants,
    List<Comment> comments,
    @Nullable BigDecimal position,
    @Nullable Refresh refresh,
    boolean cascade) {

  ObjectStep {
    path = requireNonNullElse(path, List.of());
    needs = requireNonNullElse(needs, List.of());
    alterations = requireNonNullElse(alterations, List.of());
    revokes = requireNonNullElse(revokes, List.of());
    grants = requireNonNullElse(grants, List.of());
    comments = requireNonNullElse(comments, List.of());
  }

  enum Action {
    OBJECT,
    OBJECT_DROP,
    OBJECT_DEFAULTS
  }

  enum Refresh {
    WHOLE,
    CONCURRENT,
    EMPTY
  }

  /** A table, or a column of it, that the object's definition names. */
  record Need(
      String tableId,
      String schema,
      String table,
      @Nullable String columnId,
      @Nullable String column) {}

  /**
   * How to make the object.
   *
   * @param replacement null for a kind that cannot be replaced
   * @param replaces whether the origin had the object before
   * @param base the revision that it had then; null if that was its own
   * @param mustMatch false if a node may keep another definition
   * @param roles those that the statement names
   */
  record Definition(
      String statement,
      @Nullable String replacement,
      boolean replaces,
      String revision,
      @Nullable String base,
      boolean mustMatch,
      List<RoleName> roles) {}

  /** A clause for ALTER, which is due only if the object has the one part and lacks the other. */
  record Alteration(String clause, @Nullable String has, @Nullable String lacks) {}

  /** The part is a COLUMN, CONSTRAINT or INDEX, or null for the object itself. */
  record Comment(
      @Nullable String part,
      @Nullable String name,
      @Nullable String columnId,
      @Nullable String text) {}

  /** The roles whose rights the step takes. */
  Stream<RoleName> actors() {
    return Stream.concat(
            Stream.of(runner, owner),
            grants.stream()
                .map(
                    grant ->
                        grant.defaults() == null ? grant.grantor() : grant.defaults().creator()))
        .filter(Objects::nonNull);
  }

  /** The roles that it only names. */
  Stream<RoleName> beneficiaries() {
    return Stream.concat(
        grants.stream().map(Privilege::grantee).filter(Objects::nonNull),
        definition == null ? Stream.empty() : definition.roles().stream());
  }
}
