package dev.hubcap.databases.postgres;

import dev.hubcap.databases.postgres.TableDescription.Part;
import dev.hubcap.schemas.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Does to a table's constraints and indexes what one step did, as far as this node has not. */
final class PartChanges {
  private static final Pattern STORAGE_PARAMETERS =
      Pattern.compile(" WITH \\((?:\\w+=(?:'[^']*'|\"?\\w+\"?)(?:, )?)+\\)");
  private static final Pattern ATTRIBUTES =
      Pattern.compile("( DEFERRABLE)?( INITIALLY DEFERRED)?( NOT ENFORCED)?( NOT VALID)?$");

  private final StepTarget runner;
  private final DefinitionStep step;
  private final TableDescription after;
  private final TableDescription before;
  private final List<Part> gone;
  private final List<Part> come;

  PartChanges(StepTarget runner, DefinitionStep step) {
    this.runner = runner;
    this.step = step;
    this.after = step.table();
    this.before =
        Objects.requireNonNullElse(
            step.before(), after.keeping(List.of(), part -> false, List.of()));
    this.gone =
        before.parts().filter(part -> after.namesake(part).isEmpty() || isReplaced(part)).toList();
    this.come =
        after.parts().filter(part -> before.namesake(part).isEmpty() || isReplaced(part)).toList();
  }

  private boolean isReplaced(Part part) {
    return !part.isIndex() && step.droppedConstraints().contains(part.name());
  }

  /** Parents go first. What is only renamed is not built again. */
  void remove() {
    for (Part part : gone) {
      Part ours = runner.here(step).namesake(part).orElse(null);
      boolean takenOverByParent =
          part.isForeignKey() && !before.parents().containsAll(after.parents());
      if (ours == null
          || takenOverByParent
          || after.namesake(part).filter(next -> same(next, ours)).isPresent()) {
        continue;
      }
      Optional<Part> heir =
          come.stream()
              .filter(
                  next ->
                      same(next, ours)
                          ? runner.here(step).namesake(next).isEmpty()
                          : promotes(ours, next))
              .findFirst();
      if (heir.isPresent()) {
        runner.run(step, List.of(turnInto(ours, heir.get())));
      } else if (!ours.inherited()) {
        runner.run(step, List.of(DdlText.drop(after, ours)));
      }
    }
  }

  /** The parts that {@link #remove} leaves a table that was as the origin's, by their new names. */
  List<Part> remaining() {
    return Stream.concat(
            before.parts().filter(part -> !gone.contains(part)),
            come.stream()
                .filter(
                    next -> gone.stream().anyMatch(old -> same(next, old) || promotes(old, next))))
        .toList();
  }

  /** As ADD CONSTRAINT ... USING INDEX does. */
  private static boolean promotes(Part index, Part constraint) {
    return index.isIndex()
        && index.constrains()
        && !constraint.isIndex()
        && essenceOfIndex(index).equals(essenceOfIndex(constraint));
  }

  private String turnInto(Part old, Part next) {
    if (next.isIndex()) {
      return "ALTER INDEX %s RENAME TO %s"
          .formatted(Sql.name(new TableName(after.schema(), old.name())), Sql.name(next.name()));
    }
    return old.isIndex()
        ? alter(
            "ADD CONSTRAINT %s %s USING INDEX %s%s"
                .formatted(
                    Sql.name(next.name()),
                    next.definition().startsWith("PRIMARY") ? "PRIMARY KEY" : "UNIQUE",
                    Sql.name(old.name()),
                    attributes(next)))
        : alter(
            "RENAME CONSTRAINT %s TO %s".formatted(Sql.name(old.name()), Sql.name(next.name())));
  }

  /**
   * Children go first, so that a partition's index has its own name when its parent's takes it in.
   * Foreign keys come last, when every table has its keys.
   */
  void add(boolean foreignKeys) {
    List<String> statements = new ArrayList<>();
    List<Part> claimed = new ArrayList<>();
    for (Part part : after.parts().filter(part -> part.isForeignKey() == foreignKeys).toList()) {
      if (come.contains(part)) {
        statements.addAll(addNew(part, claimed));
      } else if (before
          .namesake(part)
          .filter(was -> !attributes(was).equals(attributes(part)))
          .isPresent()) {
        runner
            .here(step)
            .namesake(part)
            .ifPresent(ours -> statements.addAll(changeAttributes(ours, part)));
      }
    }
    if (foreignKeys) {
      runner.runChecking(step, statements);
    } else {
      runner.run(step, statements);
    }
  }

  /**
   * A child can have validated a check that its parent has not. It gets the check as the parent has
   * it.
   */
  void validateInheritedChecks() {
    for (Part part : come) {
      if (part.inherited() && part.definition().startsWith("CHECK") && attributes(part).isEmpty()) {
        runner
            .here(step)
            .namesake(part)
            .ifPresent(ours -> runner.run(step, changeAttributes(ours, part)));
      }
    }
  }

  private List<String> addNew(Part part, List<Part> claimed) {
    TableDescription here = runner.here(step);
    Part ours = here.namesake(part).orElse(null);
    if (ours == null) {
      Optional<Part> madeByParent =
          here.parts()
              .filter(
                  other ->
                      (other.inherited() || !after.parents().containsAll(before.parents()))
                          && same(other, part))
              .filter(other -> after.namesake(other).isEmpty() && !claimed.contains(other))
              .findFirst();
      if (part.inherited() && part.indexBody() == null) {
        return List.of();
      }
      madeByParent.ifPresent(claimed::add);
      return List.of(
          madeByParent.map(other -> turnInto(other, part)).orElse(DdlText.add(after, part)));
    }
    if (same(ours, part) || ours.inherited()) {
      return List.of();
    }
    if (!part.isIndex()
        && essence(ours, "").equals(essence(part, ""))
        && (part.isForeignKey() || part.indexBody() == null)) {
      return changeAttributes(ours, part);
    }
    if (step.isCopy()) {
      return List.of(DdlText.drop(after, ours), DdlText.add(after, part));
    }
    throw runner.clash(
        step,
        "already has %s %s, with another definition"
            .formatted(part.isIndex() ? "an index" : "a constraint", part.name()),
        "drop that");
  }

  private List<String> changeAttributes(Part ours, Part wanted) {
    List<String> statements = new ArrayList<>();
    String name = Sql.name(wanted.name());
    String had = attributes(ours).replace(" NOT VALID", "");
    String has = attributes(wanted).replace(" NOT VALID", "");
    if (wanted.isForeignKey() && !had.equals(has)) {
      statements.add(
          alter(
              "ALTER CONSTRAINT %s%s%s%s"
                  .formatted(
                      name,
                      has.contains("DEFERRABLE") ? "" : " NOT DEFERRABLE",
                      has,
                      had.contains("ENFORCED") && !has.contains("ENFORCED") ? " ENFORCED" : "")));
    }
    if (attributes(ours).endsWith("VALID")
        && !attributes(wanted).endsWith("VALID")
        && !has.contains("ENFORCED")) {
      statements.add(alter("VALIDATE CONSTRAINT " + name));
    }
    return statements;
  }

  private String alter(String change) {
    return "ALTER TABLE " + after.sqlName() + " " + change;
  }

  /** Whatever their names. Storage parameters are settings, and change without a rebuild. */
  private static boolean same(Part one, Part other) {
    return one.isIndex() == other.isIndex()
        && essence(one, attributes(one)).equals(essence(other, attributes(other)));
  }

  private static String essence(Part part, String attributes) {
    return part.isIndex()
        ? part.constrains() + essenceOfIndex(part)
        : canonical(ATTRIBUTES.matcher(part.definition()).replaceFirst("")) + attributes;
  }

  private static String essenceOfIndex(Part part) {
    return canonical(Objects.requireNonNullElse(part.indexBody(), ""));
  }

  private static String canonical(String sql) {
    return DeparsedSql.canonical(STORAGE_PARAMETERS.matcher(sql).replaceFirst(""));
  }

  private static String attributes(Part part) {
    return part.isIndex()
        ? ""
        : ATTRIBUTES.matcher(part.definition()).results().findFirst().orElseThrow().group();
  }
}
