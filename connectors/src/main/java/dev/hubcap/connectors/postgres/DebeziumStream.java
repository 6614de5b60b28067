package dev.hubcap.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.NodeAddress;
import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.Sql;
import dev.hubcap.databases.postgres.SqlStates;
import dev.hubcap.databases.postgres.TextSettings;
import io.debezium.DebeziumException;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import java.lang.reflect.Field;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Debezium's replication connection and stream, with its decoder replaced. That decoder converts
 * values through Java types and reads old WAL with today's catalog, and the offsets of the event
 * pipeline behind it can resume inside a transaction and lose rows. No setting mends either.
 */
final class DebeziumStream implements AutoCloseable {
  private static final Duration STATUS_INTERVAL = Duration.ofSeconds(1);

  private static final int FLOOD_MESSAGES = 64;
  private static final long FLOOD_NANOS = Duration.ofMillis(20).toNanos();
  private static final long GATHER_NANOS = Duration.ofMillis(4).toNanos();

  private final String node;
  private final PostgresReplicationConnection connection;
  private final Connection socket;
  private final RawDecoder decoder;
  private final ReplicationStream stream;
  private long messages;
  private long countedAtNanos = System.nanoTime();
  private boolean flooded;

  private DebeziumStream(String node, PostgresReplicationConnection connection, String slot)
      throws SQLException, InterruptedException {
    this.node = node;
    this.connection = connection;
    this.decoder = new RawDecoder(slot);
    replaceDecoder(connection, decoder);
    this.socket = connection.connection();
    try (Statement statement = socket.createStatement()) {
      statement.execute(TextSettings.forSession());
    }
    // With no position given, the stream starts at the slot's own.
    this.stream = connection.startStreaming(new WalPositionLocator());
  }

  /** The slot must exist, since Debezium would make a new one. */
  static DebeziumStream open(NodeAddress address, String slot) throws InterruptedException {
    PostgresConnectorConfig config = new PostgresConnectorConfig(configuration(address, slot));
    PostgresReplicationConnection connection =
        (PostgresReplicationConnection)
            ReplicationConnection.builder(config)
                .withSlot(slot)
                .withPublication(slot)
                .withPublicationAutocreateMode(PostgresConnectorConfig.AutoCreateMode.DISABLED)
                .withPlugin(PostgresConnectorConfig.LogicalDecoder.PGOUTPUT)
                .dropSlotOnClose(false)
                .streamParams("")
                .statusUpdateInterval(STATUS_INTERVAL)
                .build();
    try {
      return new DebeziumStream(address.node(), connection, slot);
    } catch (SQLException | DebeziumException | ConnectException e) {
      connection.close();
      throw failure(address.node(), e);
    }
  }

  private static Configuration configuration(NodeAddress address, String slot) {
    Properties url = requireNonNull(Driver.parseURL(address.url(), null), "Not a PostgreSQL URL");
    Configuration.Builder settings = Configuration.create();
    for (String name : url.stringPropertyNames()) {
      String key =
          switch (name) {
            case "PGHOST" -> "hostname";
            case "PGPORT" -> "port";
            case "PGDBNAME" -> "dbname";
            default -> name;
          };
      // Debezium puts the database's name into a URL as it is.
      settings.with(
          "database." + key,
          key.equals("dbname")
              ? URLEncoder.encode(url.getProperty(name), UTF_8)
              : url.getProperty(name));
    }
    if (!address.password().isEmpty()) {
      settings.with("database.password", address.password());
    }
    return settings
        .with("database.user", address.user())
        .with("topic.prefix", slot)
        .with("plugin.name", "pgoutput")
        .with("slot.name", slot)
        .with("slot.max.retries", 0)
        // The driver must not confirm what Kafka does not have.
        .with("lsn.flush.mode", "connector")
        .build();
  }

  /** The field is private, which is why the build pins Debezium's version. */
  private static void replaceDecoder(
      PostgresReplicationConnection connection, MessageDecoder decoder) {
    try {
      Field field = PostgresReplicationConnection.class.getDeclaredField("messageDecoder");
      field.setAccessible(true);
      field.set(connection, decoder);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the version of Debezium that Hubcap was built with.", e);
    }
  }

  /**
   * Waits for the next message, and hands it over with its position. A server sends each row by
   * itself, and waking for each costs both sides more than the row does. So in a flood this lets
   * some gather first.
   */
  void read(ObjLongConsumer<Frame> consumer) throws InterruptedException {
    decoder.consumer = consumer;
    if (++messages % FLOOD_MESSAGES == 0) {
      long now = System.nanoTime();
      flooded = now - countedAtNanos < FLOOD_NANOS;
      countedAtNanos = now;
    }
    try {
      if (flooded) {
        if (stream.readPending(message -> {})) {
          return;
        }
        LockSupport.parkNanos(GATHER_NANOS);
        flooded = stream.readPending(message -> {});
      }
      if (!flooded) {
        stream.read(message -> {});
      }
    } catch (SQLException e) {
      throw failure(node, e);
    }
  }

  /** Lets the server forget the commit at this position and all before it. */
  void confirm(long position) {
    try {
      stream.flushLsn(Lsn.valueOf(position + 1));
    } catch (SQLException e) {
      throw failure(node, e);
    }
  }

  /** Breaks a read that another thread is waiting in. */
  void abort() {
    try {
      socket.abort(Runnable::run);
    } catch (SQLException e) {
      throw failure(node, e);
    }
  }

  @Override
  public void close() {
    // A polite end would first read the rest of the transaction that the server is sending.
    abort();
    connection.close();
  }

  private static NodeException failure(String node, Exception thrown) {
    Throwable cause = thrown;
    while (!(cause instanceof SQLException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    NodeException.Kind kind =
        cause instanceof SQLException sql ? SqlStates.kindOf(sql) : NodeException.Kind.REFUSED;
    return new NodeException(kind, "Node %s: %s".formatted(node, cause.getMessage()), thrown);
  }

  private final class RawDecoder implements MessageDecoder {
    private final String publication;
    private ObjLongConsumer<Frame> consumer = (frame, position) -> {};
    private long position;

    RawDecoder(String publication) {
      this.publication = publication;
    }

    @Override
    public ChainedLogicalStreamBuilder defaultOptions(
        ChainedLogicalStreamBuilder builder, Function<Integer, Boolean> hasVersion) {
      return builder
          .withSlotOption("proto_version", 1)
          .withSlotOption("publication_names", Sql.name(publication));
    }

    @Override
    public boolean shouldMessageBeSkipped(
        @Nullable ByteBuffer message, Lsn received, Lsn start, WalPositionLocator locator) {
      if (message == null) {
        throw new NodeException(
            NodeException.Kind.UNAVAILABLE, "Node " + node + " ended the stream.", null);
      }
      position = received.asLong();
      return false;
    }

    @Override
    public void processMessage(
        ByteBuffer message,
        ReplicationStream.ReplicationMessageProcessor unused,
        TypeRegistry types) {
      consumer.accept(new Frame(message), position);
    }

    @Override
    public void close() {}
  }
}
