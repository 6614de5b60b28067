package dev.hubcap.databases;

import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.Optional;
import java.util.function.IntFunction;

/** Spells one change of the journal as an engine's SQL, for a person to read. */
public interface ChangeSql {
  /** The statements that make the change. Empty for a step of DDL that needs none. */
  String redo(Change change, IntFunction<TableVersion> dictionary);

  /** The statement that takes it back, where the history holds what that needs. */
  Optional<String> undo(Change change, IntFunction<TableVersion> dictionary);
}
