package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.Alteration;
import dev.hubcap.databases.replay.TablePast;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableVersion.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What DDL has made of one table. It takes in each step's difference and not its result, since two
 * nodes may alter a table at once. The fields' names are part of {@link Tables}' stored format.
 */
final class KnownTable {
  private static final int MOST_DEFINITIONS = 32;

  TableName name = new TableName("", "");
  Set<TableName> formerNames = new LinkedHashSet<>();
  boolean dropped;

  /** These and all below go by the columns' ids. */
  Map<String, Column> columns = new LinkedHashMap<>();

  List<String> key = List.of();
  Set<String> droppedColumns = new LinkedHashSet<>();
  Set<String> convertedColumns = new LinkedHashSet<>();
  Map<String, @Nullable String> fills = new LinkedHashMap<>();

  /** The latest is last. */
  List<Definition> definitions = new ArrayList<>();

  record Definition(String digest, String origin) {}

  static KnownTable of(TableVersion version) {
    KnownTable table = new KnownTable();
    table.name = version.name();
    version.columns().forEach(column -> table.columns.put(column.id(), column));
    table.key = keyIds(version);
    return table;
  }

  static List<String> keyIds(TableVersion version) {
    return Arrays.stream(version.keyPlaces())
        .mapToObj(place -> version.columns().get(place).id())
        .toList();
  }

  /** Whether another node ran the same migration, and the table is as far on in it or further. */
  boolean hasHad(Alteration.OfTable step, String origin) {
    return !definitions.isEmpty()
        && !definitions.get(definitions.size() - 1).digest().equals(step.fromDigest())
        && definitions.stream()
            .anyMatch(had -> had.digest().equals(step.toDigest()) && !had.origin().equals(origin));
  }

  void take(Alteration.OfTable step, String origin) {
    if (!step.before().name().equals(step.after().name())) {
      rename(step.after().name());
    }
    List<String> remaining = step.after().columnIds();
    for (Column was : step.before().columns()) {
      if (!remaining.contains(was.id())) {
        columns.remove(was.id());
        fills.remove(was.id());
        (step.converted().contains(was.id()) ? convertedColumns : droppedColumns).add(was.id());
      }
    }
    step.after().columns().stream()
        .filter(now -> !step.before().columns().contains(now) && !droppedColumns.contains(now.id()))
        .forEach(now -> columns.put(now.id(), now));
    key = keyIds(step.after());
    switch (step.stage()) {
      case OPENS, EMPTIES -> fills.putAll(step.fills());
      case DROPS -> dropped = true;
      case CLOSES -> {
        definitions.add(new Definition(step.toDigest(), origin));
        if (definitions.size() > MOST_DEFINITIONS) {
          definitions.remove(0);
        }
      }
    }
  }

  void recall(TablePast past) {
    formerNames.addAll(past.formerNames());
    droppedColumns.addAll(past.droppedColumns());
    convertedColumns.addAll(past.convertedColumns());
    fills.putAll(past.fills());
  }

  void rename(TableName next) {
    formerNames.add(name);
    name = next;
  }
}
