package dev.hubcap.schemas.registry;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** A registry for tests. Ids count from 1, and compatibility is not checked. */
public final class MemorySchemaRegistry implements SchemaRegistry {
  private final Map<String, Integer> idsByText = new HashMap<>();
  private final List<Schema> schemas = new ArrayList<>();

  @Override
  public synchronized int register(String subject, Schema schema) {
    return idsByText.computeIfAbsent(
        schema.toString(),
        text -> {
          // Parsed again, so that readers see only what would survive the real registry.
          schemas.add(new Schema.Parser().parse(text));
          return schemas.size();
        });
  }

  @Override
  public synchronized Schema schema(int id) {
    if (id < 1 || id > schemas.size()) {
      throw new RegistryException(40403, "Schema " + id + " not found.");
    }
    return schemas.get(id - 1);
  }
}
