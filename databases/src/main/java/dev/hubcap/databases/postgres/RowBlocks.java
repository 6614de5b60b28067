package dev.hubcap.databases.postgres;

import static dev.hubcap.databases.postgres.ScriptText.block;
import static dev.hubcap.databases.postgres.ScriptText.literal;
import static dev.hubcap.databases.postgres.ScriptText.literals;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hubcap.databases.replay.Purpose;
import dev.hubcap.databases.replay.RowStep;
import dev.hubcap.schemas.BagBalance;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a run of steps on one table. A few get a statement each, for a person to read. More get
 * one loop, which keeps their order and plans its statements once. Either way, whatever does not go
 * as expected is left to {@code hubcap_mend} of script-rows.sql.
 */
final class RowBlocks {
  private static final int FEW_STEPS = 8;

  /** Fails unless the statement wrote exactly one row. */
  private static final String ONE_ROW = " RETURNING true INTO STRICT found;\n";

  private static final String OTHERWISE =
      "EXCEPTION WHEN no_data_found OR unique_violation OR generated_always THEN\n";

  private final RowSql sql;
  private final TableVersion table;
  private final int width;

  RowBlocks(TableVersion table) {
    this.sql = new RowSql(table);
    this.table = table;
    this.width = table.columns().size();
  }

  String write(List<RowStep> steps, Purpose purpose) {
    // Only redo lets an insert take the place of a row that has its key.
    if ((purpose != Purpose.REDO || table.isBag())
        && steps.stream().allMatch(step -> step.before() == null)) {
      return sql.insert(steps.stream().map(step -> literals(requireNonNull(step.after()))).toList())
          + ";\n";
    }
    return steps.size() <= FEW_STEPS || width == 0
        ? steps.stream().map(this::single).collect(joining())
        : new Loop(steps).write();
  }

  String repair(long scn, Row key, @Nullable Row row) {
    List<String> names = table.columnNames();
    Row keyAlone =
        Row.build(
            width,
            place -> {
              int part = table.key().indexOf(names.get(place));
              return part < 0 ? null : key.value(part);
            });
    return mend(Long.toString(scn), array(row == null ? keyAlone : null), array(row));
  }

  String passOver(RowStep step) {
    String row = array(step.after() == null ? step.before() : step.after());
    return "CALL pg_temp.hubcap_differs(%d, %s, %s, NULL, %3$s);\n"
        .formatted(step.scn(), subject(), row);
  }

  private String single(RowStep step) {
    return block(
        "BEGIN\n  "
            + sql.change(step.before(), step.after())
            + ONE_ROW
            + OTHERWISE
            + "  "
            + mend(Long.toString(step.scn()), array(step.before()), array(step.after()))
            + "END");
  }

  private String mend(String scn, String before, String after) {
    return "CALL pg_temp.hubcap_mend(%s, %s, '{%s}', %s, %s);\n"
        .formatted(
            scn,
            subject(),
            Arrays.stream(table.keyPlaces())
                .mapToObj(place -> Integer.toString(place + 1))
                .collect(joining(",")),
            before,
            after);
  }

  private String subject() {
    return literal(Sql.name(table.name())) + ", " + ScriptText.array(table.columnNames());
  }

  private static String array(@Nullable Row row) {
    return row == null ? "NULL" : "ARRAY[" + literals(row) + "]::text[]";
  }

  /**
   * Each step is an array {@code v}: its SCN, its kind, the row before, and the row after. With no
   * key, two flags follow: whether to remove the one and to add the other, once the run is netted.
   */
  private final class Loop {
    private static final int FIRST_VALUE = 3;

    private final List<RowStep> steps;
    private final boolean inserts;
    private final boolean updates;
    private final boolean deletes;
    private final int firstAfter;
    private final int firstFlag;
    private final BagBalance balance = new BagBalance();

    Loop(List<RowStep> steps) {
      this.steps = steps;
      this.inserts = steps.stream().anyMatch(step -> step.before() == null);
      this.updates = steps.stream().anyMatch(step -> step.before() != null && step.after() != null);
      this.deletes = steps.stream().anyMatch(step -> step.after() == null);
      this.firstAfter = FIRST_VALUE + (updates || deletes ? width : 0);
      this.firstFlag = firstAfter + (updates || inserts ? width : 0);
      if (table.isBag()) {
        steps.forEach(step -> balance.add(step.before(), step.after()));
      }
    }

    String write() {
      return block(
          "#variable_conflict use_variable\nDECLARE\n  v text[]; removed text[] := '{}'; was %1$s; now %1$s;\n"
                  .formatted(Sql.name(table.name()))
              + steps.stream()
                  .map(this::item)
                  .collect(joining(",\n    ", "  steps text[] := ARRAY[\n    ", "]::text[];\n"))
              + "BEGIN\n"
              + (table.isBag() ? bagSteps() : forEachStep(keyedSteps()))
              + OTHERWISE
              + forEachStep("    " + mendOne())
              + "END");
    }

    private static String forEachStep(String body) {
      return "  FOREACH v SLICE 1 IN ARRAY steps LOOP\n" + body + "  END LOOP;\n";
    }

    private String item(RowStep step) {
      return "['"
          + step.scn()
          + (step.before() == null
              ? "', 'insert'"
              : step.after() == null ? "', 'delete'" : "', 'update'")
          + (updates || deletes ? values(step.before()) : "")
          + (updates || inserts ? values(step.after()) : "")
          + (table.isBag() ? flags(step) : "")
          + "]";
    }

    private String flags(RowStep step) {
      return ", '%b', '%b'"
          .formatted(
              step.before() != null && balance.takeRemoval(step.before()),
              step.after() != null && balance.takeAddition(step.after()));
    }

    private String values(@Nullable Row row) {
      return row == null ? ", NULL".repeat(width) : ", " + literals(row);
    }

    private String keyedSteps() {
      List<String> branches = new ArrayList<>();
      String locate = assign("was", FIRST_VALUE, Arrays.stream(table.keyPlaces()));
      if (inserts) {
        branches.add("'insert' THEN\n" + insert());
      }
      if (updates) {
        int[] changed = changedPlaces();
        branches.add(
            "'update' THEN\n"
                + locate
                + assign("now", firstAfter, Arrays.stream(changed))
                + line(sql.update(changed, place -> field("now", place), where())));
      }
      if (deletes) {
        branches.add("'delete' THEN\n" + locate + line(sql.delete(where())));
      }
      return branches.stream()
              .collect(joining("    ELSIF v[2] = ", "    IF v[2] = ", "    END IF;\n"))
          + "    IF NOT FOUND THEN\n      "
          + mendOne()
          + "    END IF;\n";
    }

    /** Finding a row takes a pass over the table, so all go out together, before any comes in. */
    private String bagSteps() {
      return forEachStep(
              "    IF v[%d] = 'true' THEN removed := removed || %s::text; END IF;\n"
                  .formatted(firstFlag, slice(FIRST_VALUE)))
          + "  CALL pg_temp.hubcap_remove(%d, %s, removed, %b);\n"
              .formatted(steps.get(0).scn(), subject(), updates)
          + (updates || inserts
              ? forEachStep(
                  "    IF v[" + (firstFlag + 1) + "] = 'true' THEN\n" + insert() + "    END IF;\n")
              : "");
    }

    private String insert() {
      return assign("now", firstAfter, sql.places())
          + line(
              sql.insert(
                  List.of(
                      sql.places().mapToObj(place -> field("now", place)).collect(joining(", ")))));
    }

    private int[] changedPlaces() {
      int[] changed =
          sql.places()
              .filter(place -> steps.stream().anyMatch(step -> changes(step, place)))
              .toArray();
      return changed.length > 0 ? changed : new int[] {width - 1};
    }

    private static boolean changes(RowStep step, int place) {
      return step.before() != null
          && step.after() != null
          && !step.before().sameAt(place, step.after());
    }

    private String where() {
      return Stream.concat(
              Arrays.stream(table.keyPlaces())
                  .mapToObj(place -> sql.keyIs(place, field("was", place))),
              sql.places()
                  .filter(place -> !sql.isExactKey(place))
                  .mapToObj(
                      place ->
                          sql.text(place)
                              + " IS NOT DISTINCT FROM v["
                              + (FIRST_VALUE + place)
                              + "]"))
          .collect(joining(" AND "));
    }

    /** A variable of the table's type reads each text as its column would, and cuts none short. */
    private String assign(String variable, int first, IntStream places) {
      return places
          .mapToObj(place -> field(variable, place) + " := v[" + (first + place) + "];")
          .collect(joining(" ", "      ", "\n"));
    }

    /** PL/pgSQL reads no escaped name as a field. */
    private String field(String variable, int place) {
      return variable + "." + Sql.name(table.columns().get(place).name());
    }

    private String mendOne() {
      return mend(
          "v[1]::bigint",
          "CASE WHEN v[2] <> 'insert' THEN " + slice(FIRST_VALUE) + " END",
          "CASE WHEN v[2] <> 'delete' THEN " + slice(firstAfter) + " END");
    }

    private String slice(int first) {
      return "v[" + first + ":" + (first + width - 1) + "]";
    }

    private static String line(String statement) {
      return "      " + statement + ";\n";
    }
  }
}
