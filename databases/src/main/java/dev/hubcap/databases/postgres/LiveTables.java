package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.schemas.TableVersion;
import java.time.Duration;
import java.util.List;

/** The versions that a node's replicated tables have now. */
public final class LiveTables {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private LiveTables() {}

  public static List<TableVersion> of(NodeAddress address) {
    try (Session session = Session.open(address, "clean-up")) {
      session.expectAnswersWithin(PATIENCE);
      return session.query(
          """
          SELECT DISTINCT ON (relid) shape FROM hubcap.table_version JOIN hubcap.replicated USING (relid)
          ORDER BY relid, valid_from DESC
          """,
          row -> Json.read(row.getString(1), TableHistory.Shape.class).version());
    }
  }
}
