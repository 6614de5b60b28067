package dev.hubcap.cli.operations;

import static java.util.Objects.requireNonNull;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Connectors;
import dev.hubcap.cli.pipeline.Deadline;
import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.cli.pipeline.Host;
import dev.hubcap.cli.pipeline.Resources;
import dev.hubcap.cli.pipeline.RouterLink;
import dev.hubcap.cli.pipeline.Stage;
import dev.hubcap.cli.pipeline.StageStatus;
import dev.hubcap.cli.pipeline.TopicSetup;
import dev.hubcap.databases.postgres.FirstCopy;
import dev.hubcap.databases.postgres.NodeMonitor;
import dev.hubcap.databases.postgres.NodeRecord;
import dev.hubcap.databases.postgres.NodeSetup;
import dev.hubcap.databases.postgres.SequenceSetup;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.MemberState;
import dev.hubcap.schemas.records.RouterCommand;
import dev.hubcap.schemas.records.RouterState;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Sets up the nodes of a survey that found no problem, through a pipeline that is running.
 *
 * <p>The order is what makes a copy exact. The router first starts to send to the newcomer, the hub
 * then applies all that was routed before, and only then is the snapshot taken. So whatever the
 * snapshot lacks is on the newcomer's topic.
 */
public final class Initializer {
  private static final Duration STEP_LIMIT = Duration.ofMinutes(30);

  private final Deployment deployment;
  private final Survey survey;
  private final RouterLink router;
  private final Connectors connectors;
  private final PrintWriter progress;

  public Initializer(
      Deployment deployment, Survey survey, RouterLink router, PrintWriter progress) {
    this.deployment = deployment;
    this.survey = survey;
    this.router = router;
    this.connectors = new Connectors(deployment);
    this.progress = progress;
  }

  public void run() {
    Deadline starting = Deadline.in(Duration.ofMinutes(2));
    starting.until(() -> Optional.of(connectors.names()), () -> Host.NOT_RUNNING);
    RouterState known = router.state(starting);
    survey.nodes().forEach(node -> requireSameHistory(node, known));
    connectors.removeDeparted(known, progress);
    TopicSetup.ensureOfNodes(deployment);
    join();
    router.send(List.of(new RouterCommand.ReloadRules()), Deadline.in(STEP_LIMIT));
    SequenceSetup sequences = survey.sequences();
    sequences.carryOut();
    try (Resources held = new Resources()) {
      // Apply must not meet changes to a newly selected table before the spoke has its copy.
      Map<String, FirstCopy> begun = new HashMap<>();
      for (NodeSettings spoke : survey.nodes()) {
        if (!spoke.hub() && !survey.lacking(spoke.name()).isEmpty()) {
          begun.put(spoke.name(), held.add(FirstCopy.begin(Endpoints.of(spoke))));
        }
      }
      startNodes(sequences, begun);
    }
  }

  private void startNodes(SequenceSetup sequences, Map<String, FirstCopy> begun) {
    survey.hub().replicateSelectedTables();
    List<NodeSettings> newcomers = new ArrayList<>();
    for (NodeSettings node : survey.nodes()) {
      NodeSetup setup = survey.node(node.name());
      if (setup.record().orElseThrow().ready()) {
        setup.watchDdl();
        setup.releaseExcludedTables();
        start(node);
      } else {
        newcomers.add(node);
      }
    }
    for (NodeSettings spoke : survey.nodes()) {
      if (!spoke.hub()
          && (newcomers.contains(spoke)
              || begun.containsKey(spoke.name())
              || sequences.needsCopy(spoke.name()))) {
        FirstCopy copy = begun.get(spoke.name());
        copy(
            spoke,
            copy == null ? FirstCopy.begin(Endpoints.of(spoke)) : copy,
            newcomers.contains(spoke));
      }
    }
    if (!newcomers.isEmpty()) {
      barrier().pass(newcomers, List.of());
    }
  }

  /**
   * A node and the router must agree on whether it has joined, or one of them has lost its past.
   */
  private void requireSameHistory(NodeSettings node, RouterState known) {
    Optional<NodeRecord> record = survey.node(node.name()).record();
    Optional<MemberState> member = known.member(node.name());
    if (member.filter(MemberState::left).isPresent()) {
      throw CommandException.failed(StageStatus.removed(node.name()));
    }
    if (record.filter(NodeRecord::joined).isPresent()) {
      if (member.isEmpty()) {
        throw CommandException.failed(
            ("Node %s has joined, but Kafka has no record of it. Put data-dir and the kafka block back as they were, or see"
                    + " \"Starting over\" in docs/operations.md.")
                .formatted(node.name()));
      }
    } else if (member.isPresent()
        && record
            .map(NodeRecord::startPosition)
            .filter(start -> start == member.get().accepted())
            .isEmpty()) {
      throw CommandException.failed(
          ("Kafka knows a node %s, but this database has never joined. Give a new database a new node name, or see"
                  + " \"Starting over\" in docs/operations.md.")
              .formatted(node.name()));
    } else if (member.isEmpty() && node.hub() && !known.members().isEmpty()) {
      throw CommandException.failed(
          "Kafka knows this deployment with another hub than %s. Put hub: true back where it was."
              .formatted(node.name()));
    }
  }

  private void join() {
    List<RouterCommand.Join> joins = new ArrayList<>();
    for (NodeSettings node : survey.nodes()) {
      NodeSetup setup = survey.node(node.name());
      if (setup.record().map(NodeRecord::startPosition).isEmpty()) {
        progress.printf(
            "%s: creating the slot, which waits for transactions that are under way%n",
            node.name());
      }
      NodeRecord record = setup.prepare(node.hub() ? null : survey.hub().bitFor(node.name()));
      if (!record.joined()) {
        joins.add(
            new RouterCommand.Join(
                node.name(), record.tag(), requireNonNull(record.startPosition())));
      }
    }
    if (!joins.isEmpty()) {
      router.send(joins, Deadline.in(STEP_LIMIT));
      joins.forEach(join -> survey.node(join.node()).markJoined());
    }
  }

  private void copy(NodeSettings spoke, FirstCopy begun, boolean newcomer) {
    NodeSettings hub = deployment.hub();
    FirstCopy.Result result;
    try (FirstCopy copy = begun) {
      tellThroughHub(new Change.Copying(spoke.name(), false));
      // A spoke that has itself just dropped a table must not get it back.
      barrier().pass(newcomer ? List.of(hub) : List.of(spoke, hub), List.of(hub));
      try (ProgressBar bar = new ProgressBar(spoke.name(), progress)) {
        result = copy.copyFrom(Endpoints.of(hub), () -> snapshotTaken(spoke), bar);
      }
    }
    progress.printf(
        Locale.ROOT,
        "%s: copied %,d rows in %d tables%s%n",
        spoke.name(),
        result.rows(),
        result.copiedTables(),
        result.adoptedTables() == 0
            ? ""
            : ", and kept " + result.adoptedTables() + " tables that equal the hub's");
    start(spoke);
  }

  /** A stage aborts on a node that an earlier init left half set up, or that lacked a table. */
  private void start(NodeSettings node) {
    connectors.register(node);
    connectors.restartIfAborted(Stage.CAPTURE, node.name(), Deadline.in(STEP_LIMIT));
    connectors.restartIfAborted(Stage.APPLY, node.name(), Deadline.in(STEP_LIMIT));
  }

  /**
   * The router forgets no row until it hears this, and then has the spoke check them all. It must
   * have routed all that the snapshot holds before the spoke can build on any of it.
   */
  private void snapshotTaken(NodeSettings spoke) {
    tellThroughHub(new Change.Copying(spoke.name(), true));
    barrier().pass(List.of(deployment.hub()), List.of());
  }

  private void tellThroughHub(Change change) {
    try (NodeMonitor hub =
        NodeMonitor.open(Endpoints.of(deployment.hub()), deployment.name(), "init")) {
      hub.report(change);
    }
  }

  private Barrier barrier() {
    return new Barrier(deployment, router, Deadline.in(STEP_LIMIT), true);
  }
}
