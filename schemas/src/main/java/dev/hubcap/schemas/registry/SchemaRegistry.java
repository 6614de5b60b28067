package dev.hubcap.schemas.registry;

import org.apache.avro.Schema;

/** What every stage needs of a registry. Implementations are thread-safe. */
public interface SchemaRegistry {
  /** Returns the schema's id, the same one each time for an equal schema. */
  int register(String subject, Schema schema);

  /**
   * The same for a schema that follows DDL, which has happened whether or not it is compatible. If
   * it is not, a subject that has no level of its own gets NONE.
   */
  default int registerEvolving(String subject, Schema schema) {
    return register(subject, schema);
  }

  /** Returns the schema that the id was given to. */
  Schema schema(int id);
}
