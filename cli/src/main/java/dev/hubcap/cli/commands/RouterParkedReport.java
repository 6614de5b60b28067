package dev.hubcap.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.schemas.records.ParkedAtRouter;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What is parked at the router, as text and as JSON, in the form of {@link ParkedReport}. */
final class RouterParkedReport {
  private RouterParkedReport() {}

  static void print(ParkedAtRouter parked, PrintWriter out) {
    out.println(
        Text.printable(
            "%s  from %s, committed %s, to %s"
                .formatted(parked.name(), parked.origin(), committedAt(parked), parked.table())));
    Stream.concat(Stream.of(parked.message()), details(parked).stream())
        .forEach(line -> out.println("    " + Text.printable(line)));
  }

  static ObjectNode json(ParkedAtRouter parked) {
    ObjectNode json =
        DeploymentCommand.jsonObject()
            .put("id", parked.name())
            .put("node", parked.node())
            .put("scn", parked.scn() == 0 ? null : Long.valueOf(parked.scn()))
            .put("origin", parked.origin())
            .put("committedAt", committedAt(parked).toString())
            .put("rows", parked.sending() ? null : Long.valueOf(parked.rows()))
            .put("stopsApply", false)
            .put("rule", parked.sending() ? "send" : "receive")
            .put("message", parked.message());
    json.putArray("tables").add(parked.table());
    details(parked).forEach(json.putArray("details")::add);
    return json;
  }

  private static List<String> details(ParkedAtRouter parked) {
    List<String> details = new ArrayList<>();
    if (!parked.key().isEmpty()) {
      details.add("The row has the key " + parked.key() + ".");
    }
    details.add(
        parked.sending()
            ? "No node has it, and later changes from %s wait behind it.".formatted(parked.node())
            : "It is kept from %s alone%s."
                .formatted(
                    parked.node(),
                    parked.transactions() > 1
                        ? ", with " + (parked.transactions() - 1) + " later transactions"
                        : ""));
    return details;
  }

  private static Instant committedAt(ParkedAtRouter parked) {
    return Instant.EPOCH.plus(parked.timeMicros(), ChronoUnit.MICROS);
  }
}
