package dev.hubcap.databases.postgres;

import dev.hubcap.databases.postgres.DefinitionStep.Action;
import dev.hubcap.databases.postgres.TableDescription.Column;
import dev.hubcap.databases.postgres.TableDescription.Part;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a script's database holds at each stage of one statement, given that it was as the origin.
 * What is done to a parent reaches its children, and so counts as done for them.
 */
final class PresumedTables {
  private final List<DefinitionStep> steps;

  PresumedTables(List<DefinitionStep> steps) {
    this.steps = steps;
  }

  /** Before anything. A parent's checks are dropped and renamed through the parent. */
  static TableDescription untouched(DefinitionStep step) {
    TableDescription before = step.before();
    return before == null
        ? step.table().keeping(List.of(), part -> false, List.of())
        : before.keeping(
            before.columns(),
            part -> !part.inherited() || part.indexBody() != null,
            before.parents());
  }

  /** Once its parents' columns have been added, retyped or renamed. */
  TableDescription afterParents(DefinitionStep step) {
    TableDescription before = untouched(step);
    Predicate<Column> inherited = column -> isChangedByParent(step, column);
    List<Column> done = step.table().columns().stream().filter(inherited).toList();
    return before.keeping(
        Stream.concat(
                before.columns().stream()
                    .filter(
                        was ->
                            step.table()
                                .columnByNumber(was.number())
                                .filter(inherited.negate())
                                .isPresent()),
                done.stream())
            .toList(),
        part -> true,
        before.parents());
  }

  boolean isChangedByParent(DefinitionStep step, Column column) {
    return steps.stream()
        .map(DefinitionStep::table)
        .filter(table -> step.table().parents().contains(table.tableName()))
        .anyMatch(parent -> parent.column(column.name()).isPresent());
  }

  /** With its new columns and their values, and these parts. */
  static TableDescription filled(DefinitionStep step, List<Part> parts) {
    TableDescription after = step.table();
    TableDescription before = step.before();
    // A foreign key that came from the parent stays with a partition that is detached.
    Stream<Part> left =
        before == null || before.partitionBound() == null || after.partitionBound() != null
            ? Stream.empty()
            : after.parts().filter(Part::isForeignKey);
    return with(
        Objects.requireNonNullElse(before, after),
        after.columns().stream()
            .map(now -> unfinished(now, step.earlier(now).orElse(null)))
            .toList(),
        Stream.concat(parts.stream().filter(part -> !lostAColumn(step, part)), left).toList(),
        before == null
            ? List.of()
            : before.settings().stream()
                .filter(setting -> DdlText.hasSubject(after, setting))
                .toList());
  }

  /** It went with the column, even if the statement made both again. */
  private static boolean lostAColumn(DefinitionStep step, Part part) {
    TableDescription before = step.before();
    return before != null
        && before.columns().stream()
            .anyMatch(
                was ->
                    part.columns().contains(was.name())
                        && step.table().columnByNumber(was.number()).isEmpty());
  }

  /** Whether a step that came before this closing one has made or changed its columns. */
  static boolean wasOpened(DefinitionStep step) {
    TableDescription before = step.before();
    return step.action() != Action.FINISH
        || before == null
        || !outline(before).equals(outline(step.table()));
  }

  /** Whether values of the table's rows follow the opening step. */
  static boolean isRewritten(DefinitionStep step) {
    TableDescription before = step.before();
    return before != null
        && step.table().columns().stream().anyMatch(now -> before.columnById(now.id()).isEmpty());
  }

  /**
   * A new partition is made as a table of its own and attached last, so that its indexes get the
   * origin's names. It needs its own copy of what it will inherit, as does a table whose parent is
   * left out.
   */
  static TableDescription standingAlone(TableDescription table) {
    return with(
        table,
        table.columns(),
        table
            .parts()
            .map(
                part ->
                    new Part(
                        part.name(),
                        part.definition(),
                        false,
                        part.indexBody(),
                        part.columns(),
                        part.references(),
                        part.referencedColumns()))
            .toList(),
        table.settings());
  }

  private static List<String> outline(TableDescription table) {
    return table.columns().stream()
        .map(
            column ->
                String.join("\0", column.id(), column.type(), column.collate(), column.generated()))
        .toList();
  }

  private static Column unfinished(Column now, @Nullable Column was) {
    boolean lostIdentity = was == null || (!was.id().equals(now.id()) && now.identity() == null);
    return new Column(
        now.id(),
        now.number(),
        now.name(),
        now.type(),
        now.collate(),
        was != null && was.notNull(),
        null,
        now.local(),
        was == null ? null : was.defaultValue(),
        now.generated(),
        now.uses(),
        was == null || lostIdentity ? null : was.identity(),
        was == null ? null : was.sequence());
  }

  private static TableDescription with(
      TableDescription table,
      List<Column> columns,
      List<Part> parts,
      List<TableDescription.Setting> settings) {
    return new TableDescription(
        table.id(),
        table.schema(),
        table.name(),
        table.owner(),
        table.ownedByHubcap(),
        table.ownedBySuperuser(),
        columns,
        table.droppedColumns(),
        table.convertedColumns(),
        table.equality(),
        table.partitionBy(),
        table.partitionBound(),
        table.parents(),
        parts.stream().filter(part -> !part.isIndex()).toList(),
        parts.stream().filter(Part::isIndex).toList(),
        settings,
        table.requires());
  }
}
