package dev.hubcap.databases.postgres;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.TableView;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a copy does about one of the hub's tables.
 *
 * @param source the hub's version
 * @param view null if the table passes whole
 * @param live whether the spoke already replicates the table
 */
public record TableCopy(
    TableVersion source, @Nullable TableView view, Method method, boolean live) {

  /** How the spoke's table comes to hold the hub's rows. */
  public enum Method {
    /** It is absent. */
    CREATE,
    /** It is empty. */
    FILL,
    /** It must prove equal to the hub's. */
    TAKE_OVER,
    KEEP,
    MERGE,
    REPLACE,
    /** Its rules have changed. */
    REALIGN,
    /** Its rules now keep all of it from the spoke. */
    WITHHOLD;

    boolean readsRows() {
      return this != TAKE_OVER && this != KEEP && this != WITHHOLD;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The version that the spoke is to have. */
  TableVersion target() {
    return view == null || view.isAbsent() ? source : view.version();
  }

  boolean followsNewRules() {
    return method == Method.REALIGN || method == Method.WITHHOLD;
  }

  /** Whether the spoke's table has the id, the name and the columns that it is to have. */
  boolean hasShapeOf(TableDescription here) {
    TableVersion target = target();
    return here.id().equals(id())
        && here.tableName().equals(target.name())
        && here.storedColumns().size() == target.columns().size()
        && target.columns().stream()
            .allMatch(
                wanted ->
                    here.columnById(wanted.id())
                        .filter(
                            column ->
                                column.name().equals(wanted.name())
                                    && column.type().equals(wanted.type()))
                        .isPresent());
  }

  String id() {
    return source.id();
  }

  String fingerprint() {
    return fingerprint(view);
  }

  static String fingerprint(@Nullable TableView view) {
    return view == null ? "" : view.fingerprint();
  }
}
