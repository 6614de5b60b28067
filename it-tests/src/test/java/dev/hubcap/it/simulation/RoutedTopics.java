package dev.hubcap.it.simulation;

import static dev.hubcap.it.simulation.Violation.Guarantee.NO_ECHO;
import static dev.hubcap.it.simulation.Violation.Guarantee.WHOLE_AND_IN_ORDER;

import dev.hubcap.router.SimulatedRouter;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.RoutedChunk;
import dev.hubcap.schemas.records.RoutedRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps what the router sends, and checks each record as it arrives. */
final class RoutedTopics implements SimulatedRouter.Output {
  private final Map<String, List<RoutedRecord>> topics = new HashMap<>();
  private final Trace trace;

  RoutedTopics(Trace trace) {
    this.trace = trace;
  }

  List<RoutedRecord> of(String topic) {
    return topics.computeIfAbsent(topic, unused -> new ArrayList<>());
  }

  /** The items of one kind on a topic. */
  <T extends Change> List<T> items(String topic, Class<T> kind) {
    ChangeReader reader = new ChangeReader();
    return of(topic).stream()
        .flatMap(record -> record.chunks().stream())
        .flatMap(routed -> reader.read(routed.chunk()).stream())
        .filter(kind::isInstance)
        .map(kind::cast)
        .toList();
  }

  List<Change.Conflict> conflicts() {
    return items("conflicts", Change.Conflict.class);
  }

  @Override
  public void toNode(String node, RoutedRecord record) {
    Violation.unless(
        !record.origin().equals(node), NO_ECHO, () -> node + " gets back SCN " + record.lastScn());
    append(node, record);
  }

  @Override
  public void toJournal(RoutedRecord record) {
    append("journal", record);
  }

  @Override
  public void toConflicts(RoutedRecord record) {
    append("conflicts", record);
  }

  private void append(String name, RoutedRecord record) {
    List<RoutedRecord> topic = of(name);
    List<RoutedChunk> before = topic.isEmpty() ? List.of() : topic.get(topic.size() - 1).chunks();
    RoutedChunk previous = before.isEmpty() ? null : before.get(before.size() - 1);
    for (RoutedChunk next : record.chunks()) {
      Violation.unless(
          follows(previous, next), WHOLE_AND_IN_ORDER, () -> "topic " + name + " gets " + next);
      previous = next;
    }
    topic.add(record);
    if (name.equals("journal")
        || name.equals("conflicts")
        || record.origin().equals(RoutedRecord.ROUTER)) {
      trace.add(() -> "  to " + name + " from " + record.origin() + describe(name, record));
    }
  }

  private static boolean follows(RoutedChunk previous, RoutedChunk next) {
    if (previous == null || previous.chunk().last()) {
      return next.chunk().index() == 0 && (previous == null || next.scn() > previous.scn());
    }
    return next.scn() == previous.scn() && next.chunk().index() == previous.chunk().index() + 1;
  }

  /** Reads from the topic's start, since the record may end a change that earlier ones began. */
  private String describe(String name, RoutedRecord record) {
    ChangeReader reader = new ChangeReader();
    List<String> all =
        of(name).stream()
            .flatMap(each -> each.chunks().stream())
            .map(
                routed ->
                    " SCN %d (%d) %s"
                        .formatted(
                            routed.scn(),
                            routed.chunk().commit().position(),
                            reader.read(routed.chunk())))
            .toList();
    return String.join("", all.subList(all.size() - record.chunks().size(), all.size()));
  }
}
