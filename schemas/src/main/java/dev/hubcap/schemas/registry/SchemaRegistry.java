package dev.hubcap.schemas.registry;

import org.apache.avro.Schema;

/** The two things that every stage needs of a registry. Implementations are thread-safe. */
public interface SchemaRegistry {
  /** Returns the schema's id, the same one each time for an equal schema. */
  int register(String subject, Schema schema);

  /** Returns the schema that the id was given to. */
  Schema schema(int id);
}
