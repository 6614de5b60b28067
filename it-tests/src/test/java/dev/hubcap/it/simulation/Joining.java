package dev.hubcap.it.simulation;

import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.MemberState;
import java.util.List;
import java.util.function.Consumer;

/** Takes a new node through the steps by which init copies the hub, one at a time. */
final class Joining {
  private enum Step {
    ADMIT,
    ANNOUNCE,
    AWAIT_ROUTED,
    SNAPSHOT,
    REPORT_SNAPSHOT,
    START,
    DONE
  }

  private final Network network;
  private final Consumer<Database> onCopy;
  private Step step = Step.ADMIT;
  private Network.Node newcomer;
  private long hubPosition;
  private long hubScn;

  Joining(Network network, Consumer<Database> onCopy) {
    this.onCopy = onCopy;
    this.network = network;
  }

  boolean isDone() {
    return step == Step.DONE;
  }

  void advance() {
    Database hub = network.hub();
    step =
        switch (step) {
          case ADMIT -> {
            newcomer = network.admit(0);
            yield Step.ANNOUNCE;
          }
          case ANNOUNCE -> tell(false, Step.AWAIT_ROUTED);
          case AWAIT_ROUTED -> {
            hubScn = hubAtRouter().lastSent();
            yield hubAtRouter().routed() < hubPosition ? step : Step.SNAPSHOT;
          }
          // Init refuses to copy a hub that has parked transactions.
          case SNAPSHOT -> hub.progress.scn() < hubScn || !hub.parked.isEmpty() ? step : copy(hub);
          case REPORT_SNAPSHOT -> tell(true, Step.START);
          case START -> {
            if (hubAtRouter().routed() < hubPosition) {
              yield step;
            }
            network.nodes.add(newcomer);
            yield Step.DONE;
          }
          case DONE -> step;
        };
  }

  private Step copy(Database hub) {
    Database copy = newcomer.database();
    copy.rows.putAll(hub.rows);
    onCopy.accept(copy);
    copy.receipts.putAll(hub.receipts);
    copy.copiedScn = hub.progress.scn();
    copy.copiedHubPosition = hub.log.size();
    return Step.REPORT_SNAPSHOT;
  }

  private Step tell(boolean snapshotTaken, Step next) {
    network.hub().append(List.of(new Change.Copying(newcomer.name(), snapshotTaken)));
    hubPosition = network.hub().log.size();
    return next;
  }

  private MemberState hubAtRouter() {
    return network.router.state().member("hub").orElseThrow();
  }
}
