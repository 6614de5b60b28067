package dev.hubcap.cli.commands;

import dev.hubcap.cli.operations.Text;
import dev.hubcap.miner.History;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.filter.Filter;
import dev.hubcap.miner.filter.Search;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how the changes found are shown. */
final class ListingOptions {
  @Option(names = "--json", description = "Report as JSON Lines.")
  private boolean json;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after so many.")
  private @Nullable Long limit;

  boolean json() {
    return json;
  }

  boolean isGiven() {
    return limit != null;
  }

  void show(History history, Filter filter, PrintWriter out, PrintWriter err) {
    try (Search search = filter.search(history)) {
      long left = limit == null ? Long.MAX_VALUE : limit;
      for (MinedChange change; left-- > 0 && (change = search.next()) != null; ) {
        out.println(
            Text.printable(change.scn() + " " + change.operation() + " " + change.table().name()));
      }
      search.hint().map(Text::printable).ifPresent(err::println);
    }
  }
}
