package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeBytes;
import java.util.Base64;
import java.util.List;

/** Puts reports for the router into a node's log, as part of the session's transaction. */
final class NodeReports {
  private NodeReports() {}

  static void send(Session session, List<Change> reports) {
    if (!reports.isEmpty()) {
      session.update(
          "SELECT hubcap.report(?)",
          Base64.getEncoder().encodeToString(ChangeBytes.encode(reports)));
    }
  }
}
