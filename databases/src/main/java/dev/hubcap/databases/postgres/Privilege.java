package dev.hubcap.databases.postgres;

import org.jspecify.annotations.Nullable;

/**
 * One privilege, or the option to grant it.
 *
 * @param grantor null for the owner
 * @param grantee null for the owner, or for PUBLIC
 * @param defaults set if it is on objects to come
 */
record Privilege(
    @Nullable RoleName grantor,
    @Nullable RoleName grantee,
    boolean toPublic,
    String privilege,
    boolean option,
    @Nullable String column,
    @Nullable String columnId,
    @Nullable Defaults defaults) {

  /**
   * Which objects to come.
   *
   * @param denied whether the privilege is one that the server would give, and has been taken away
   */
  record Defaults(RoleName creator, @Nullable String schema, String objects, boolean denied) {}
}
