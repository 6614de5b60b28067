package dev.hubcap.it.harness;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** What a client is warned of. Notices do not count. */
public final class Warnings {
  private Warnings() {}

  /** Runs the requests in one session. */
  public static List<String> of(Node node, String... requests) {
    List<String> messages = new ArrayList<>();
    try (Connection connection = node.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET client_min_messages = warning");
      for (String request : requests) {
        statement.execute(request);
        for (SQLWarning warning = statement.getWarnings();
            warning != null;
            warning = warning.getNextWarning()) {
          messages.add(warning.getMessage());
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(node + ": " + e.getMessage(), e);
    }
    return messages;
  }
}
