package dev.hubcap.cli.config;

/** How to reach one database. The password is empty where the file gives none. */
public record NodeSettings(String name, String url, String user, Secret password, boolean hub) {}
