package dev.hubcap.cli.operations;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.connect.ConnectUnavailableException;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Connectors;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.cli.pipeline.Host;
import dev.hubcap.cli.pipeline.Stage;
import dev.hubcap.cli.pipeline.StageState;
import dev.hubcap.cli.pipeline.StageStatus;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.Progress;
import dev.hubcap.databases.postgres.NodeMonitor;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.MemberState;
import dev.hubcap.schemas.records.ParkedAtRouter;
import dev.hubcap.schemas.records.RouterState;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Asks the router, the worker and the databases what they are doing. Any of them may be down. */
public final class StatusProbe implements AutoCloseable {
  // The router reports every two seconds.
  private static final Duration STALE = Duration.ofSeconds(15);

  private final Deployment deployment;
  private final @Nullable TopicReader topics;

  private record Database(
      @Nullable Tag tag,
      Progress progress,
      long parked,
      Optional<NodeMonitor.Slot> slot,
      boolean applying,
      NodeStatus.Copies copies) {}

  private record Visit(@Nullable Database database, @Nullable String error) {}

  public StatusProbe(Deployment deployment) {
    this.deployment = deployment;
    this.topics = Host.isUp(deployment) ? new TopicReader(deployment) : null;
  }

  public boolean isHostUp() {
    return topics != null;
  }

  public List<NodeStatus> read(List<NodeSettings> nodes) {
    // A node that is offline takes seconds to find out, and there can be dozens.
    List<CompletableFuture<Visit>> visits =
        nodes.stream()
            .map(
                node ->
                    CompletableFuture.supplyAsync(
                        () -> visit(node), work -> new Thread(work).start()))
            .toList();
    Optional<TopicReader.Read<RouterState>> report = report();
    return IntStream.range(0, nodes.size())
        .mapToObj(index -> status(nodes.get(index), visits.get(index).join(), report))
        .toList();
  }

  private Optional<TopicReader.Read<RouterState>> report() {
    try {
      return topics == null ? Optional.empty() : topics.routerState();
    } catch (RegistryUnavailableException e) {
      return Optional.empty();
    }
  }

  private Visit visit(NodeSettings node) {
    try (NodeMonitor monitor = NodeMonitor.open(Endpoints.of(node), deployment.name(), "status")) {
      return new Visit(
          new Database(
              monitor.tag(),
              monitor.progress(),
              monitor.parkedCount(),
              monitor.slot(),
              monitor.hasApplySession(),
              new NodeStatus.Copies(
                  monitor.instantiated(), monitor.stagedRows(), monitor.unreplicatedTables())),
          null);
    } catch (NodeException e) {
      return new Visit(null, e.getMessage());
    }
  }

  private NodeStatus status(
      NodeSettings node, Visit visit, Optional<TopicReader.Read<RouterState>> report) {
    Optional<Database> database = Optional.ofNullable(visit.database());
    Optional<MemberState> member = report.flatMap(read -> read.value().member(node.name()));
    Optional<NodeMonitor.Slot> slot = database.flatMap(Database::slot);
    StageStatus propagation =
        member.isPresent() && report.get().writtenAt().isAfter(Instant.now().minus(STALE))
            ? StageStatus.ofPropagation(report.get().value(), member.get())
            : StageStatus.of(StageState.UNKNOWN);
    return new NodeStatus(
        node.name(),
        node.hub(),
        member.map(MemberState::tag).or(() -> database.map(Database::tag)).orElse(null),
        new NodeStatus.Capture(
            connector(
                Stage.CAPTURE,
                node,
                slot.map(NodeMonitor.Slot::active).orElse(false),
                visit.error()),
            member.map(MemberState::captured).orElse(null),
            slot.map(NodeMonitor.Slot::heldBytes).orElse(null)),
        new NodeStatus.Propagation(
            propagation,
            member.map(MemberState::records).orElse(null),
            member.map(MemberState::bytes).orElse(null)),
        new NodeStatus.Apply(
            connector(
                Stage.APPLY, node, database.map(Database::applying).orElse(false), visit.error()),
            database.map(found -> found.progress().appliedRows()).orElse(null),
            database
                .map(
                    found ->
                        found.parked()
                            + report.stream()
                                .flatMap(read -> read.value().parked().stream())
                                .filter(parked -> parked.node().equals(node.name()))
                                .mapToLong(ParkedAtRouter::transactions)
                                .sum())
                .orElse(null),
            member.isEmpty()
                ? null
                : database.flatMap(found -> lagMillis(node, found.progress())).orElse(null)),
        database.map(Database::copies).orElse(new NodeStatus.Copies(List.of(), 0, List.of())),
        member.filter(found -> found.copying() && !found.left()).isPresent());
  }

  /** A task that runs without its database session is waiting to try again. */
  private StageStatus connector(
      Stage stage, NodeSettings node, boolean connected, @Nullable String databaseError) {
    StageStatus status;
    try {
      status =
          topics == null
              ? StageStatus.of(StageState.UNKNOWN)
              : new Connectors(deployment).status(stage, node.name());
    } catch (ConnectUnavailableException e) {
      status = StageStatus.of(StageState.UNKNOWN);
    }
    if (status.state() == StageState.ABORTED) {
      return status;
    }
    return new StageStatus(
        status.state() == StageState.RUNNING && !connected ? StageState.RETRYING : status.state(),
        databaseError);
  }

  private Optional<Long> lagMillis(NodeSettings node, Progress progress) {
    try {
      return Optional.of(
          requireNonNull(topics)
              .routed(new Topics(deployment.name()).apply(node.name()), progress.resumeOffset(), 1)
              .stream()
              .flatMap(read -> read.value().chunks().stream())
              .filter(routed -> routed.scn() > progress.scn())
              .findFirst()
              .map(
                  routed ->
                      Math.max(
                          0,
                          Instant.now().toEpochMilli()
                              - routed.chunk().commit().timeMicros() / 1000))
              .orElse(0L));
    } catch (TimeoutException | RegistryUnavailableException | CommandException e) {
      return Optional.empty(); // Apply's own state tells of a record that cannot be read.
    }
  }

  @Override
  public void close() {
    if (topics != null) {
      topics.close();
    }
  }
}
