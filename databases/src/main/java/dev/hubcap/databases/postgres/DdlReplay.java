package dev.hubcap.databases.postgres;

import static java.util.Objects.requireNonNull;

import dev.hubcap.databases.NodeException;
import dev.hubcap.databases.postgres.TableDescription.Kind;
import dev.hubcap.databases.postgres.TableDescription.Requirement;
import dev.hubcap.schemas.Equality;
import dev.hubcap.schemas.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes, changes and drops tables in one node, for apply and for the first copy alike. */
final class DdlReplay {
  private final Session session;
  private final Catalog catalog;

  DdlReplay(Session session) {
    this.session = session;
    this.catalog = new Catalog(session);
  }

  /** The steps are those of one statement, and all do the same kind of thing or add columns. */
  void replay(List<DefinitionStep> steps) {
    List<DefinitionStep> finishes = new ArrayList<>();
    List<DefinitionStep> drops = new ArrayList<>();
    for (DefinitionStep step : steps) {
      switch (step.action()) {
        case CREATE -> createUnlessPresent(step.table());
        case ADD_COLUMNS -> addColumns(step);
        case FINISH -> finishes.add(step);
        case DROP -> drops.add(step);
        case CREATE_SEQUENCE -> provide(step.table());
        case DROP_SEQUENCE -> session.execute("DROP SEQUENCE IF EXISTS " + step.table().sqlName());
      }
    }
    finish(
        finishes.stream()
            .filter(step -> catalog.replicated(step.table().id()).isPresent())
            .toList());
    List<TableName> doomed =
        drops.stream().map(step -> step.table().tableName()).filter(catalog::isReplicated).toList();
    if (!doomed.isEmpty()) {
      session.execute(DdlText.drop(doomed, drops.get(0).cascade()));
    }
  }

  void create(TableDescription table) {
    provide(table);
    session.execute(DdlText.create(table));
    handOver("TABLE", table.sqlName(), table.owner());
    catalog.takeIds(table, table.columns());
  }

  /** Starts to replicate this node's table as the hub's, whether it was copied or was there. */
  void adopt(TableDescription table) {
    catalog.adopt(table.tableName());
    catalog.takeIds(table, table.columns());
    requireSameEquality(table);
  }

  /** Learns which ids the hub has used up, so that both give a new table the same one. */
  void takeRetiredIds(Session hub) {
    session.update(
        "SELECT hubcap.retire(?)",
        (Object) hub.texts("SELECT id FROM hubcap.retired").toArray(String[]::new));
  }

  /** Completes tables that {@link #create} made. Parents must come before their children. */
  void finishNew(List<TableDescription> tables) {
    finish(
        tables.stream()
            .map(
                table ->
                    new DefinitionStep(
                        DefinitionStep.Action.FINISH, table, null, null, null, false))
            .toList());
  }

  /** Two nodes may run the same migration at once. */
  private void createUnlessPresent(TableDescription table) {
    TableName name = table.tableName();
    if (!catalog.exists(name)) {
      create(table);
    } else if (!catalog.isReplicated(name) || !catalog.describe(name).hasSameColumnsAs(table)) {
      throw NodeException.refused(
          "Node %s already has something else named %s. Rename or drop it there under hubcap.tag_transaction."
              .formatted(session.node(), name));
    }
  }

  private void addColumns(DefinitionStep step) {
    TableDescription table = step.table();
    if (catalog.replicated(table.id()).isEmpty()) {
      return;
    }
    provide(table);
    TableDescription here = catalog.describe(table.tableName());
    for (TableDescription.Column column : table.columns()) {
      if (requireNonNull(step.before()).column(column.name()).isPresent()) {
        continue;
      }
      Optional<TableDescription.Column> present = here.column(column.name());
      if (present.isEmpty()) {
        session.execute(DdlText.addColumn(table, column, requireNonNull(step.fills())));
      } else if (!present.get().type().equals(column.type())) {
        throw NodeException.refused(
            "Table %s at node %s already has a column %s, of type %s and not %s. Rename or drop it there under hubcap.tag_transaction."
                .formatted(
                    table.tableName(),
                    session.node(),
                    column.name(),
                    present.get().type(),
                    column.type()));
      } else if (column.local()) {
        requireSameFill(table, column, requireNonNull(step.fills()));
      }
      catalog.takeIds(table, List.of(column));
    }
  }

  /** Two nodes that add the same column at once may have worked out different values for it. */
  private void requireSameFill(
      TableDescription table, TableDescription.Column column, Map<String, @Nullable String> fills) {
    String fill = fills.get(column.name());
    if (fill == null || column.generated() != null) {
      return;
    }
    if (!session.holds(
        "coalesce(bool_or(%s = ?), true) FROM %s t"
            .formatted(Sql.textOf("t", column.name()), table.sqlName()),
        fill)) {
      throw NodeException.refused(
          "Table %s at node %s already has a column %s, with other values. Rename or drop it there under hubcap.tag_transaction."
              .formatted(table.tableName(), session.node(), column.name()));
    }
  }

  private void finish(List<DefinitionStep> steps) {
    for (DefinitionStep step : steps) {
      provide(step.table());
      TableDescription here = catalog.describe(step.table().tableName());
      alignSequenceOwners(step.table(), here);
      DdlText.finish(step.table(), step.before(), here).forEach(session::execute);
      requireSameEquality(step.table());
      if (step.positions() != null) {
        step.positions().forEach(this::followSequence);
      }
    }
    for (DefinitionStep step : steps) {
      if (step.table().constraints().stream().anyMatch(TableDescription.Part::isForeignKey)) {
        DdlText.foreignKeys(step.table(), step.before(), catalog.describe(step.table().tableName()))
            .forEach(session::execute);
      }
    }
  }

  /** Which letters have a case depends on the database, and all must agree on what is one key. */
  private void requireSameEquality(TableDescription table) {
    table
        .equality()
        .forEach(
            (column, theirs) -> {
              if (theirs != Equality.CASELESS && theirs != Equality.CASELESS_ASCII) {
                return;
              }
              Equality ours =
                  catalog.describe(table.tableName()).equality().getOrDefault(column, theirs);
              if (ours != theirs) {
                throw NodeException.refused(
                    "Node %s ignores case otherwise than the origin does in the key column %s of table %s. Give the nodes' databases the same LC_CTYPE, or the table another key."
                        .formatted(session.node(), column, table.tableName()));
              }
            });
  }

  /** A column can own a sequence only if both belong to one role. */
  private void alignSequenceOwners(TableDescription table, TableDescription here) {
    for (TableDescription.Column column : table.columns()) {
      if (column.sequence() != null
          && column.identity() == null
          && here.column(column.name()).map(present -> present.sequence() == null).orElse(false)) {
        session.update(
            "SELECT hubcap.hand_over('SEQUENCE', ?, ?) WHERE to_regclass(?) IS NOT NULL",
            column.sequence(),
            here.owner(),
            column.sequence());
      }
    }
  }

  /** Makes this node's sequence give only its own values, and none before the given one. */
  void followSequence(String name, BigDecimal nextFree) {
    session.update("SELECT hubcap.follow(to_regclass(?), ?)", name, nextFree);
  }

  /** Makes what the table requires, as far as this node lacks it. */
  void provide(TableDescription table) {
    for (Requirement needed : table.requires()) {
      if (!session.holds(existence(needed.kind()), needed.name())) {
        make(needed);
      } else if (needed.kind() == Kind.TYPE
          && !session.holds(
              "hubcap.type_statement(to_regtype(?)) = ?", needed.name(), needed.statement())) {
        replaceUnusedType(table, needed);
      } else if (needed.kind() == Kind.SEQUENCE) {
        requireSameStep(needed);
      }
    }
  }

  /** With different steps, the nodes' lanes would cross. */
  private void requireSameStep(Requirement sequence) {
    if (session.holds(
        "strpos(?, format(' INCREMENT %s MINVALUE ', step)) = 0 FROM hubcap.sequence WHERE seqid = to_regclass(?)",
        sequence.statement(), sequence.name())) {
      throw NodeException.refused(
          "Node %s has the sequence %s with another increment than the origin's. hubcap init gives every node the hub's."
              .formatted(session.node(), sequence.name()));
    }
  }

  /** DROP TYPE stays local, so a type that the origin has made anew is still here as it was. */
  private void replaceUnusedType(TableDescription table, Requirement type) {
    if (session.holds(
        "EXISTS (SELECT FROM pg_type t JOIN pg_depend ON refclassid = t.tableoid AND refobjid IN (t.oid, typarray) WHERE t.oid = to_regtype(?) AND deptype = 'n' AND classid <> 'pg_constraint'::regclass)",
        type.name())) {
      throw NodeException.refused(
          "Table %s needs the type %s, which node %s defines differently. Make it match there: %s"
              .formatted(table.tableName(), type.name(), session.node(), type.statement()));
    }
    session.execute("DROP TYPE " + type.name());
    make(type);
  }

  private void make(Requirement needed) {
    session.execute(needed.statement());
    if (needed.kind() != Kind.EXTENSION) {
      handOver(needed.kind().name(), needed.name(), needed.owner());
    }
  }

  private static String existence(Kind kind) {
    return switch (kind) {
      case SCHEMA -> "to_regnamespace(?) IS NOT NULL";
      case EXTENSION -> "EXISTS (SELECT FROM pg_extension WHERE quote_ident(extname) = ?)";
      case TYPE -> "to_regtype(?) IS NOT NULL";
      case SEQUENCE -> "to_regclass(?) IS NOT NULL";
      case FUNCTION -> "to_regprocedure(?) IS NOT NULL";
      case COLLATION -> "to_regcollation(?) IS NOT NULL";
    };
  }

  private void handOver(String kind, String name, String owner) {
    session.update("SELECT hubcap.hand_over(?, ?, ?)", kind, name, owner);
  }
}
