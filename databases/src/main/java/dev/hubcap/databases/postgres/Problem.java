package dev.hubcap.databases.postgres;

/** Something that keeps a node from being set up, and the statement or step that mends it. */
public record Problem(String node, String what, String mend) {}
