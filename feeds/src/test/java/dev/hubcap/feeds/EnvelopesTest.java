package dev.hubcap.feeds;

import static org.apache.avro.SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.Dictionary;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of change looks like to a consumer. */
class EnvelopesTest {
  private final Bench bench = new Bench();
  private final int table = bench.version("t", "a", "k:id:integer", "v:v:text");

  private static Change write(int version, String before, String after) {
    return new Change.RowChange(version, row(before), row(after));
  }

  private static Row row(String values) {
    return values == null ? null : Row.ofText(values.split(","));
  }

  /** The table has one column, with the id v, that matters. */
  private static Change ddl(int version, String action, String from, String to) {
    String description =
        "{'action':'%s','before':%s,'table':%s}"
            .formatted(action, described(from.split("\\.")), described(to.split("\\.")));
    return new Change.Ddl(
        "ALTER TABLE",
        List.of(
            new Change.DdlStep(
                version,
                Set.of("DROP", "RELOAD").contains(action),
                description.replace('\'', '"'))));
  }

  private static String described(String[] names) {
    return "{'schema':'public','name':'%s','columns':[{'id':'v','number':2,'name':'%s'}]}"
        .formatted(names[0], names[1]);
  }

  @Test
  void eachOperationHasDebeziumsLetter() {
    bench.commit(
        write(table, null, "1,x"),
        write(table, "1,x", "1,y"),
        write(table, "1,y", "2,y"),
        new Change.Correction(table, row("2"), row("2,z"), row("2,z")),
        new Change.Correction(table, row("3"), null, null),
        new Change.Truncate(List.of(table), false));

    bench.run();

    assertThat(bench.feed("a"))
        .containsExactly(
            "1 c ->1,x",
            "1 u 1,x>1,y",
            "1 d 1,y>-",
            "1 tombstone",
            "2 c ->2,y",
            "2 r ->2,z",
            "3 d ->-",
            "3 tombstone",
            "- t ->-");
    assertThat(bench.decode(bench.committed.get(1).value()).get("source"))
        .hasToString(
            ("{'connector': 'hubcap', 'name': 'shop', 'ts_ms': 9, 'ts_us': 9000, 'schema': 'public', 'table': 'a',"
                    + " 'origin': 's1', 'scn': 10, 'ordinal': 2, 'txId': 8, 'lsn': 7}")
                .replace('\'', '"'));
  }

  @Test
  void aBagHasNoKeysAndEventsHaveNoFeed() {
    int bag = bench.version("b", "b", "v:v:text");
    int events = new Dictionary(bench.registry, "shop").register(TableVersion.EVENTS);
    bench.selected = Set.of("b", "event");
    bench.commit(write(bag, "x", "y"), write(bag, "y", null), write(events, null, "type,{}"));

    bench.run();

    assertThat(bench.feed("b")).containsExactly("- u x>y", "- d y>-");
    assertThat(bench.committed).hasSize(2);
  }

  @Test
  void onlyARecordWithAnOddValueHasASchemaThatAllowsText() {
    int dates = bench.version("b", "b", "k:id:date", "v:v:date");
    bench.commit(
        write(dates, null, "1970-01-01,1970-01-02"),
        write(dates, "1970-01-01,1970-01-02", "1970-01-01,infinity"),
        write(dates, null, "-infinity,1970-01-02"),
        write(dates, null, "1970-01-03,1970-01-02"));

    bench.run();

    assertThat(bench.feed("b"))
        .containsExactly(
            "0 c ->0,1", "0 u 0,1>0,infinity", "-infinity c ->-infinity,1", "2 c ->2,1");
    List<FeedRecord> records = bench.committed;
    assertThat(records.get(1).key()).isEqualTo(records.get(0).key());
    assertThat(valueSchema(3)).isEqualTo(valueSchema(0)).isNotEqualTo(valueSchema(1));
    assertThat(valueSchema(2)).isEqualTo(valueSchema(1));
    assertReads(valueSchema(1), valueSchema(0));
  }

  @Test
  void addingAndDroppingColumnsIsCompatibleAndKeepsTheKeysBytes() {
    int next = bench.version("t", "a", "k:id:integer", "w:w:boolean");
    bench.commit(write(table, null, "1,x"), write(next, "1,f", "1,t"));

    bench.run();

    assertThat(bench.feed("a")).containsExactly("1 c ->1,x", "1 u 1,false>1,true");
    assertThat(bench.committed.get(1).key()).isEqualTo(bench.committed.get(0).key());
    assertReads(valueSchema(1), valueSchema(0));
    assertReads(valueSchema(0), valueSchema(1));
  }

  @Test
  void aRenamedColumnHasItsOldNamesAsAliasesAlsoInLateRows() {
    bench.commit(write(table, null, "1,x"));
    bench.commit(ddl(table, "RENAME", "a.v", "a.w"), ddl(table, "RENAME", "a.w", "a.odd name"));
    bench.run();
    bench.commit(write(table, null, "2,late"));

    bench.run();

    assertThat(after(bench.decode(bench.committed.get(1).value())).get("odd_u0020name"))
        .hasToString("late");
    assertThat(
            after(bench.decode(bench.committed.get(0).value(), valueSchema(1)))
                .get("odd_u0020name"))
        .hasToString("x");
  }

  @Test
  void aRenamedTableGoesOnUnderItsNewNameAlsoWhenThatIsChosenLater() {
    int renamed = bench.version("t", "b", "k:id:integer", "v:v:text");
    int successor = bench.version("t#2", "a", "k:id:integer", "v:v:text");
    bench.selected = Set.of("a");
    bench.commit(write(table, null, "1,old"));
    bench.commit(ddl(renamed, "RENAME", "a.v", "b.v"), write(renamed, null, "2,new"));
    bench.commitAt("s2", write(table, null, "3,late"), write(successor, null, "4,other"));

    bench.run();
    bench.selected = Set.of("a", "b");
    bench.run();

    assertThat(bench.feed("a")).containsExactly("1 c ->1,old", "4 c ->4,other");
    assertThat(bench.feed("b")).containsExactly("2 c ->2,new", "3 c ->3,late");
  }

  @Test
  void aDropEmptiesTheFeedOnceAndLateRowsDoNotReachItsSuccessor() {
    int successor = bench.version("t#2", "a", "k:id:integer", "v:v:text");
    bench.commit(ddl(table, "RELOAD", "a.v", "a.v"), write(table, null, "1,x"));
    bench.commit(ddl(table, "DROP", "a.v", "a.v"), write(successor, null, "2,new"));
    bench.run();
    bench.commitAt("s2", write(table, null, "3,late"), ddl(table, "DROP", "a.v", "a.v"));

    bench.run();

    assertThat(bench.feed("a")).containsExactly("- t ->-", "1 c ->1,x", "- t ->-", "2 c ->2,new");
  }

  @Test
  void aDroppedTableThatASlowerNodeCreatesAgainIsPublishedAgain() {
    bench.commit(ddl(table, "DROP", "a.v", "a.v"));
    bench.commitAt("s2", write(table, null, "1,late"));
    bench.commitAt("s2", ddl(table, "CREATE", "a.v", "a.v"), write(table, null, "2,x"));

    bench.run();

    assertThat(bench.feed("a")).containsExactly("- t ->-", "2 c ->2,x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a x a", "a x y a", "a b x a"})
  void aTableThatIsRenamedAwayAndBackIsPublishedAgain(String path) {
    String[] names = path.split(" ", -1);
    for (int next = 1; next < names.length; next++) {
      int renamed = bench.version("t", names[next], "k:id:integer", "v:v:text");
      bench.commit(ddl(renamed, "RENAME", names[next - 1] + ".v", names[next] + ".v"));
    }
    bench.commitAt("s2", write(table, null, "1,back"));

    bench.run();

    assertThat(bench.feed("a")).containsExactly("1 c ->1,back");
  }

  @ParameterizedTest
  @ValueSource(strings = {"RENAME", "DROP"})
  void aWriteFromItsOwnOriginShowsThatDdlWasUndoneAtEveryReading(String action) {
    bench.selected = Set.of("a");
    bench.commit(ddl(table, action, "a.v", "x.v"));
    bench.commitAt("s2", write(table, null, "1,late"));
    bench.commit(write(table, null, "2,x"));
    bench.commitAt("s2", write(table, null, "3,x"));

    for (int reading = 0; reading < 2; reading++) {
      bench.topicIds.clear();
      bench.committed.clear();
      bench.run();
      assertThat(bench.feed("a"))
          .filteredOn(record -> !record.equals("- t ->-"))
          .containsExactly("2 c ->2,x", "3 c ->3,x");
    }
  }

  @Test
  void aNodesOwnRenameOfAColumnDoesNotShowThatItHasHeardOfAnothers() {
    bench.commit(ddl(table, "RENAME", "a.v", "b.v"));
    bench.commitAt("s2", ddl(table, "RENAME", "a.v", "a.w"), write(table, null, "1,late"));

    bench.run();

    assertThat(bench.feed("b")).containsExactly("1 c ->1,late");
  }

  private Schema valueSchema(int record) {
    return bench.schema(bench.committed.get(record).value());
  }

  private static GenericRecord after(GenericRecord envelope) {
    return (GenericRecord) envelope.get("after");
  }

  private static void assertReads(Schema reader, Schema writer) {
    assertThat(SchemaCompatibility.checkReaderWriterCompatibility(reader, writer).getType())
        .isEqualTo(COMPATIBLE);
  }
}
