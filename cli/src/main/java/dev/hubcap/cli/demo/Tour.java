package dev.hubcap.cli.demo;

import static java.util.stream.Collectors.joining;

import dev.hubcap.cli.config.Deployment;
import dev.hubcap.cli.config.NodeSettings;
import dev.hubcap.cli.mine.LiveJournal;
import dev.hubcap.cli.operations.Barrier;
import dev.hubcap.cli.operations.StageSwitch;
import dev.hubcap.cli.operations.Text;
import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.cli.pipeline.Deadline;
import dev.hubcap.cli.pipeline.RouterLink;
import dev.hubcap.cli.pipeline.Stage;
import dev.hubcap.cli.pipeline.TopicReader;
import dev.hubcap.databases.postgres.PostgresReplaySql;
import dev.hubcap.miner.History;
import dev.hubcap.miner.Operation;
import dev.hubcap.miner.Span;
import dev.hubcap.miner.filter.Filter;
import dev.hubcap.miner.replay.Undo;
import dev.hubcap.schemas.Tag;
import dev.hubcap.schemas.Topics;
import dev.hubcap.schemas.records.Change;
import dev.hubcap.schemas.records.ChangeReader;
import dev.hubcap.schemas.records.RoutedRecord;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The guided tour. All that it shows is read back from the topics and the databases. */
final class Tour {
  private static final int ALL = Integer.MAX_VALUE;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Filter DELETES =
      new Filter(
          Span.ALL,
          List.of(),
          List.of("tabone"),
          Set.of(Operation.DELETE),
          Set.of(),
          Set.of(),
          Set.of(),
          List.of(),
          null);

  private final Deployment deployment;
  private final DemoNodes nodes;
  private final TopicReader topics;
  private final Topics names;
  private final PrintWriter out;
  private int journalShown;

  Tour(Deployment deployment, DemoNodes nodes, TopicReader topics, PrintWriter out) {
    this.deployment = deployment;
    this.nodes = nodes;
    this.topics = topics;
    this.names = new Topics(deployment.name());
    this.out = out;
  }

  void createTable() throws SQLException {
    execute(
        "hub",
        "CREATE TABLE tabone (id int PRIMARY KEY, name text); INSERT INTO tabone VALUES (50, 'Adams')");
  }

  void play(Runnable betweenSteps) throws SQLException {
    out.printf(
        "%nThe hub had a table tabone with one row, and init has copied it to the spokes s1 and s2.%n");
    List<Map.Entry<String, String>> steps =
        List.of(
            Map.entry("hub", "INSERT INTO tabone VALUES (51,'Chan')"),
            Map.entry("s1", "INSERT INTO tabone VALUES (52,'Diaz')"),
            Map.entry("s2", "INSERT INTO tabone VALUES (53,'Evans')"),
            Map.entry("s1", "ALTER TABLE tabone ADD address varchar(100)"),
            Map.entry("s2", "UPDATE tabone SET address = '1 Main Street' WHERE id = 51"));
    for (Map.Entry<String, String> step : steps) {
      betweenSteps.run();
      write(step.getKey(), step.getValue());
      settle();
      showRoutes();
    }
    betweenSteps.run();
    playUndo();
    betweenSteps.run();
    playConflict();
    showTables();
  }

  private void playUndo() throws SQLException {
    out.printf("%nNow undo a mistaken DELETE. Someone at s2 forgets the WHERE.%n");
    write("s2", "DELETE FROM tabone");
    settle();
    showRoutes();
    out.printf("%n$ hubcap mine --table tabone --operation delete --undo%n");
    PostgresReplaySql sql = new PostgresReplaySql();
    StringWriter script = new StringWriter();
    try (History journal = LiveJournal.open(deployment);
        Undo undo = Undo.plan(journal, DELETES, false, sql)) {
      undo.write(script::write);
    }
    // The machine may have no psql, so what is meant for psql alone is left out.
    String text = script.toString().replace(sql.openScript(), "");
    text.substring(text.lastIndexOf("-- SCN "), text.lastIndexOf(");\n\n") + 2)
        .lines()
        .forEach(line -> out.println("  " + line));
    out.printf("%nThat script runs on the hub, and replicates like any change.%n");
    execute("hub", text.replaceAll("(?m)^\\\\.*", ""));
    settle();
    showRoutes();
  }

  private void playConflict() throws SQLException {
    out.printf(
        "%nNow s1 and s2 change the same row before either has heard of the other's change.%n");
    StageSwitch stages =
        new StageSwitch(deployment, new RouterLink(deployment, topics), Deadline.in(PATIENCE));
    stages.set(Stage.PROPAGATION, List.of("s1", "s2"), true);
    write("s1", "UPDATE tabone SET name = 'Adams-Lee', address = '2 Mill Lane' WHERE id = 50");
    write("s2", "UPDATE tabone SET name = 'Adamson' WHERE id = 50");
    stages.set(Stage.PROPAGATION, List.of("s1", "s2"), false);
    settle();
    ChangeReader reader = new ChangeReader();
    for (TopicReader.Read<RoutedRecord> entry : topics.routed(names.conflicts(), 0, ALL)) {
      for (Change change :
          entry.value().chunks().stream()
              .flatMap(routed -> reader.read(routed.chunk()).stream())
              .toList()) {
        Change.Conflict conflict = (Change.Conflict) change;
        out.printf(
            "%nThe router logged the conflict (%s), and settled it by the rule %s:%n",
            conflict.kind(), conflict.rule());
        Text.table(
                List.of(
                    List.of(conflict.rival() + " wrote", String.valueOf(conflict.existing())),
                    List.of(conflict.origin() + " wrote", String.valueOf(conflict.incoming())),
                    List.of("all now hold", String.valueOf(conflict.result()))))
            .forEach(line -> out.println("  " + line));
      }
    }
  }

  private void write(String node, String sql) throws SQLException {
    out.printf("%n%s> %s%n", node, sql);
    execute(node, sql);
  }

  private void settle() {
    new Barrier(deployment, new RouterLink(deployment, topics), Deadline.in(PATIENCE), true)
        .settle(deployment.nodes());
  }

  private void showRoutes() {
    List<TopicReader.Read<RoutedRecord>> journal = topics.routed(names.journal(), 0, ALL);
    for (TopicReader.Read<RoutedRecord> entry : journal.subList(journalShown, journal.size())) {
      RoutedRecord change = entry.value();
      Map<Boolean, String> sent =
          deployment.nodes().stream()
              .map(NodeSettings::name)
              .collect(
                  Collectors.partitioningBy(
                      node -> wasSent(node, change.lastScn()), joining(", ")));
      Tag tag = change.tag();
      out.printf(
          "  SCN %d, tag %s: went to %s; did not go to %s%n",
          change.lastScn(), tag == null ? "NULL" : tag.hex(), sent.get(true), sent.get(false));
    }
    journalShown = journal.size();
  }

  private boolean wasSent(String node, long scn) {
    return topics.routed(names.apply(node), 0, ALL).stream()
        .anyMatch(read -> read.value().lastScn() == scn);
  }

  private void showTables() throws SQLException {
    Set<List<List<String>>> distinct = new HashSet<>();
    for (NodeSettings node : deployment.nodes()) {
      List<List<String>> table = readTable(node.name());
      distinct.add(table);
      out.printf("%n%s> SELECT * FROM tabone ORDER BY id%n", node.name());
      Text.table(table).forEach(line -> out.println("  " + line));
    }
    if (distinct.size() != 1) {
      throw CommandException.failed("The three tables differ.");
    }
    out.printf("%nThe three tables are equal.%n");
  }

  private List<List<String>> readTable(String node) throws SQLException {
    try (Connection connection = nodes.connect(node);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM tabone ORDER BY id")) {
      int columns = result.getMetaData().getColumnCount();
      List<List<String>> rows = new ArrayList<>();
      for (boolean header = true; header || result.next(); header = false) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          row.add(
              header
                  ? result.getMetaData().getColumnName(column)
                  : Objects.toString(result.getString(column), "NULL"));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  private void execute(String node, String sql) throws SQLException {
    try (Connection connection = nodes.connect(node);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
