package dev.hubcap.databases.postgres;

/**
 * A role as its node knows it.
 *
 * @param administrator whether it is a superuser or Hubcap's user there. Their names may differ
 *     from node to node, so Hubcap's user stands in where one is missing
 */
record RoleName(String name, boolean administrator) {}
