package dev.hubcap.cli.operations;

import dev.hubcap.cli.pipeline.Stage;
import dev.hubcap.cli.pipeline.StageState;
import dev.hubcap.cli.pipeline.StageStatus;
import dev.hubcap.databases.postgres.Instantiated;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.Tag;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One node's part of {@code status}. A null figure is one that could not be read.
 *
 * @param awaitsSnapshot whether the router keeps every changed row for a copy to this node
 */
public record NodeStatus(
    String name,
    boolean hub,
    @Nullable Tag tag,
    Capture capture,
    Propagation propagation,
    Apply apply,
    Copies copies,
    boolean awaitsSnapshot) {

  /** Empty for a node that does not answer. The hub's tables are no copies. */
  public record Copies(List<Instantiated> tables, long stagedRows, List<TableName> unreplicated) {}

  public record Capture(StageStatus status, @Nullable Long captured, @Nullable Long walHeldBytes) {}

  public record Propagation(StageStatus status, @Nullable Long records, @Nullable Long bytes) {}

  /** Errors are parked transactions. Lag is the age of the oldest routed commit not yet applied. */
  public record Apply(
      StageStatus status,
      @Nullable Long applied,
      @Nullable Long errors,
      @Nullable Long lagMillis) {}

  public Map<Stage, StageStatus> stages() {
    return new EnumMap<>(
        Map.of(
            Stage.CAPTURE,
            capture.status(),
            Stage.PROPAGATION,
            propagation.status(),
            Stage.APPLY,
            apply.status()));
  }

  public boolean isHealthy() {
    return stages().values().stream().allMatch(status -> status.state() == StageState.RUNNING)
        && Objects.equals(apply.errors(), 0L)
        && !awaitsSnapshot;
  }
}
