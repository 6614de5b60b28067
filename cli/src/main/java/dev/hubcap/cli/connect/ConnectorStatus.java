package dev.hubcap.cli.connect;

import org.jspecify.annotations.Nullable;

/**
 * The state of a connector with one task, in Connect's words: UNASSIGNED, RUNNING, PAUSED, STOPPED,
 * RESTARTING or FAILED.
 *
 * @param taskState null while the connector has no task
 * @param trace the stack trace of the task's failure, or else of the connector's
 */
public record ConnectorStatus(
    String connectorState, @Nullable String taskState, @Nullable String trace) {}
