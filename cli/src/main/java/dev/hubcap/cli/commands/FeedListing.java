package dev.hubcap.cli.commands;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.cli.operations.FeedStatus;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.feeds.FeedReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** How {@code status} shows the feeds. */
final class FeedListing {
  private FeedListing() {}

  static void write(FeedStatus feeds, ObjectNode into) {
    into.put("state", feeds.state().toString())
        .put("lastError", feeds.error())
        .put("scn", feeds.scn())
        .put("lagMillis", feeds.lagMillis());
    ArrayNode problems = into.putArray("problems");
    feeds.problems().forEach(problems::add);
    ObjectNode topics = into.putObject("topics");
    for (FeedReport.Table table : feeds.tables()) {
      topics
          .putObject(table.topic())
          .put("table", table.name().toString())
          .put("state", feeds.stateOf(table).toString())
          .put("changes", table.changes())
          .put("lastError", table.error());
    }
  }

  static List<String> lines(FeedStatus feeds) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Feeds: %s, at SCN %s, lag %s ms. %s"
            .formatted(
                feeds.state(),
                Objects.toString(feeds.scn(), "?"),
                Objects.toString(feeds.lagMillis(), "?"),
                Objects.toString(feeds.error(), ""))
            .strip());
    List<List<String>> rows = new ArrayList<>(List.of(List.of("FEED", "STATE", "CHANGES")));
    List<String> stops = new ArrayList<>();
    for (FeedReport.Table table : feeds.tables()) {
      rows.add(
          List.of(table.topic(), feeds.stateOf(table).toString(), Long.toString(table.changes())));
      if (table.error() != null) {
        stops.add("The feed of %s has stopped. %s".formatted(table.name(), table.error()));
      }
    }
    if (!feeds.tables().isEmpty()) {
      lines.addAll(Text.table(rows));
    }
    lines.addAll(stops);
    lines.addAll(feeds.problems());
    return lines.stream().map(Text::printable).toList();
  }
}
