package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.jdbc.PgConnection;

/** A connection with pinned settings, whose failures are {@link NodeException}s. */
final class Session implements AutoCloseable {
  private static final String OWN_SETTINGS =
      "SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0;"
          + " SET idle_session_timeout = 0; SET default_transaction_isolation = 'read committed';"
          + " SET default_transaction_read_only = off; SET check_function_bodies = off; SET jit = off;"
          + " SET client_min_messages = error;"
          // With this off, a policy that would hide rows raises an error.
          + " SET row_security = off;"
          // So that the server lets go of locks and the origin when this machine vanishes.
          + " SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

  private final String node;
  private final Connection connection;

  private Session(String node, Connection connection) {
    this.node = node;
    this.connection = connection;
  }

  /** Reads one row of a result. */
  @FunctionalInterface
  interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Opens a session in autocommit mode. The purpose shows in {@code pg_stat_activity}. */
  static Session open(NodeAddress address, String purpose) {
    Session session = openUnpinned(address, purpose);
    try {
      session.pinSettings();
    } catch (NodeException e) {
      session.close();
      throw e;
    }
    return session;
  }

  /** For a server that may be too old to know the settings. */
  static Session openUnpinned(NodeAddress address, String purpose) {
    Properties properties = new Properties();
    properties.setProperty("user", address.user());
    if (!address.password().isEmpty()) {
      properties.setProperty("password", address.password());
    }
    properties.setProperty("ApplicationName", "hubcap " + purpose);
    properties.setProperty("connectTimeout", "5");
    properties.setProperty("loginTimeout", "10");
    properties.setProperty("tcpKeepAlive", "true");
    // The detail of an error holds row values. It is kept from messages, which reach logs.
    properties.setProperty("logServerErrorDetail", "false");
    try {
      Connection connection =
          requireNonNull(new org.postgresql.Driver().connect(address.url(), properties));
      // Whatever the URL says. A plan that was cached while a table was small would scan it once it
      // is large, and a user's code could put its own statement under the name of a prepared one.
      connection.unwrap(PGConnection.class).setPrepareThreshold(0);
      connection.unwrap(PgConnection.class).setForceBinary(false); // Rows are read as their text.
      return new Session(address.node(), connection);
    } catch (SQLException e) {
      throw new NodeException(
          NodeException.Kind.UNAVAILABLE,
          "Cannot connect to node %s: %s".formatted(address.node(), e.getMessage()),
          e);
    }
  }

  void pinSettings() {
    execute(TextSettings.forSession() + "; " + OWN_SETTINGS);
  }

  String node() {
    return node;
  }

  /** Runs SQL text as it is: a question mark in it is no parameter. */
  void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  int update(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.execute();
      return statement.getUpdateCount();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet result = statement.executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  <T> Optional<T> first(String sql, Reader<T> reader, @Nullable Object... parameters) {
    return query(sql, reader, parameters).stream().findFirst();
  }

  List<String> texts(String sql, @Nullable Object... parameters) {
    return query(sql, row -> row.getString(1), parameters);
  }

  long number(String sql, @Nullable Object... parameters) {
    return first(sql, row -> row.getLong(1), parameters).orElseThrow();
  }

  boolean holds(String condition, @Nullable Object... parameters) {
    return first("SELECT " + condition, row -> row.getBoolean(1), parameters).orElse(false);
  }

  static List<String> strings(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  CopyManager copier() throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  /** From here on, statements wait for {@link #commit}. */
  void useTransactions() {
    try {
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Gives up on a server that stays silent for this long. */
  void expectAnswersWithin(Duration limit) {
    try {
      connection.setNetworkTimeout(Runnable::run, (int) limit.toMillis());
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void commit() {
    try {
      connection.commit();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void rollback() {
    try {
      connection.rollback();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  NodeException failure(SQLException cause) {
    return new NodeException(
        SqlStates.kindOf(cause), "Node %s: %s".formatted(node, cause.getMessage()), cause);
  }

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int index = 0; index < parameters.length; index++) {
      statement.setObject(index + 1, parameters[index]);
    }
    return statement;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      // The server rolls back what was open, whether or not it hears the goodbye.
    }
  }
}
