package dev.hubcap.cli.config;

import java.time.Duration;

/** How long each kind of topic keeps its records. */
public record Retention(Duration capture, Duration apply, Duration journal) {}
