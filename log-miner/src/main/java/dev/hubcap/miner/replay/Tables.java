package dev.hubcap.miner.replay;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hubcap.databases.replay.Alteration;
import dev.hubcap.miner.HistoryException;
import dev.hubcap.miner.Renames;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows DDL, so that a row which was written under an older definition fits the table as it is.
 * Undo meets those by its nature, and redo where a node had not yet heard of the DDL.
 */
final class Tables {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, Visibility.NON_PRIVATE)
          .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);

  private final Map<String, KnownTable> known;
  private final Map<Request, Fit> fits = new HashMap<>();

  /** The tables that a statement has opened, each with the columns that it added. */
  private final Map<String, Set<String>> open = new HashMap<>();

  private record Request(int version, Fit.Use use) {}

  Tables() {
    this(new LinkedHashMap<>());
  }

  private Tables(Map<String, KnownTable> known) {
    this.known = known;
  }

  /** A target stores this with its place, under that one's format number. */
  String toJson() {
    try {
      return JSON.writeValueAsString(known);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Tables fromJson(String json) {
    try {
      return new Tables(
          JSON.readValue(json, new TypeReference<LinkedHashMap<String, KnownTable>>() {}));
    } catch (JsonProcessingException e) {
      throw new HistoryException(
          "The job's place in the target has been edited, and cannot be read. Put it back as it was.",
          e);
    }
  }

  /** From here on, DDL counts for this table even if it names only its schema. */
  void notice(TableVersion version) {
    known.computeIfAbsent(version.id(), id -> KnownTable.of(version));
  }

  /** Takes in the DDL from before a baseline, whose own steps have been taken. */
  void recall(BaselineFile baseline) {
    fits.clear();
    for (int place = 0; place < baseline.tables().size(); place++) {
      KnownTable table = known.get(baseline.tables().get(place).id());
      if (table != null) {
        table.recall(baseline.pasts().get(place));
      }
    }
    baseline
        .droppedTables()
        .forEach(id -> known.computeIfAbsent(id, unused -> new KnownTable()).dropped = true);
  }

  /** Today's names, by which a filter must also find the rows that were written under others. */
  List<Renames.Name> names() {
    List<Renames.Name> names = new ArrayList<>();
    known.forEach(
        (id, table) -> {
          if (!table.dropped) {
            names.add(new Renames.Name(id, table.name, null, null));
            table
                .columns
                .values()
                .forEach(
                    column -> names.add(new Renames.Name(id, null, column.id(), column.name())));
          }
        });
    return names;
  }

  /** Returns false for a step that is done already, or whose table is gone. */
  boolean take(Alteration alteration, String origin) {
    fits.clear();
    if (alteration instanceof Alteration.SchemaRename schema) {
      known.values().stream()
          .filter(table -> table.name.schema().equals(schema.from()))
          .forEach(table -> table.rename(new TableName(schema.to(), table.name.table())));
    }
    if (!(alteration instanceof Alteration.OfTable step)) {
      return true;
    }
    String id = step.after().id();
    KnownTable table = known.get(id);
    if (table == null
        || (table.dropped
            && step.fromDigest().isEmpty()
            && step.stage() == Alteration.Stage.OPENS)) {
      table = KnownTable.of(step.before());
      known.put(id, table);
    }
    if (table.dropped || (step.stage() != Alteration.Stage.DROPS && table.hasHad(step, origin))) {
      return false;
    }
    table.take(step, origin);
    if (List.of(Alteration.Stage.OPENS, Alteration.Stage.EMPTIES).contains(step.stage())) {
      open.put(id, step.fills().keySet());
    } else {
      open.remove(id);
    }
    return true;
  }

  /**
   * Whether a row's change is part of a statement of DDL. If so, no one value fills its columns.
   */
  boolean absorbs(TableVersion version) {
    Set<String> added = open.get(version.id());
    KnownTable table = known.get(version.id());
    if (added != null && table != null) {
      table.fills.keySet().removeAll(added);
    }
    return added != null;
  }

  /** Takes the version with its id in the dictionary. */
  Fit fit(int id, TableVersion version, Fit.Use use) {
    return fits.computeIfAbsent(
        new Request(id, use),
        unused -> Fit.of(version, known.getOrDefault(version.id(), KnownTable.of(version)), use));
  }
}
