package dev.hubcap.databases.postgres;

import dev.hubcap.databases.NodeException;
import java.util.List;
import java.util.Map;

/** Where the statements for a step of DDL go: to a node, or into a script. */
interface StepTarget {
  /** The table of the step's name, as the last statement left it. */
  TableDescription here(DefinitionStep step);

  void run(DefinitionStep step, List<String> statements);

  /** For statements that may make the server check a foreign key. */
  void runChecking(DefinitionStep step, List<String> statements);

  /** For a statement that writes the table's rows. */
  void write(DefinitionStep step, String statement);

  /** Takes a query on the table's rows that gives true at the origin. */
  boolean holds(DefinitionStep step, String query);

  /** Whether any of the table's shapes, past or present, holds this part of one. */
  boolean everHad(String tableId, Map<String, ?> shapePart);

  /** The refusal of a step whose subject has been changed in another way. */
  NodeException clash(DefinitionStep step, String found, String mend);
}
