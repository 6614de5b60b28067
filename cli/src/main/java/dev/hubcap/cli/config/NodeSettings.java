package dev.hubcap.cli.config;

/**
 * How to reach one database. The password is empty where the file gives none.
 *
 * @param stopsOnError whether a transaction that the node refuses halts its apply, or is parked
 */
public record NodeSettings(
    String name, String url, String user, Secret password, boolean hub, boolean stopsOnError) {}
