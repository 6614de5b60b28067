package dev.hubcap.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.schemas.registry.RegistryException;
import dev.hubcap.schemas.registry.RegistryUnavailableException;
import dev.hubcap.schemas.registry.SchemaRegistry;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;

/**
 * Every version of every table, kept in the registry. A version is the Avro schema of the table's
 * rows, with the exact names as properties, since Avro's own names are ASCII only. Fields go by
 * place and all have a default, so that a registry finds any two versions compatible.
 */
public final class Dictionary {
  private static final int INVALID_SCHEMA = 42201;
  private static final int FORMAT = 1;
  private static final String FORMAT_PROPERTY = "hubcap.format";
  private static final String SCHEMA = "hubcap.schema";
  private static final String TABLE = "hubcap.table";
  private static final String ID = "hubcap.id";
  private static final String KEY = "hubcap.key";
  private static final String COLUMN = "hubcap.column";
  private static final String TYPE = "hubcap.type";

  private static final String EQUALITY = "hubcap.equality";

  private final SchemaRegistry registry;
  private final String deployment;
  private final Map<Integer, TableVersion> versions = new ConcurrentHashMap<>();

  public Dictionary(SchemaRegistry registry, String deployment) {
    this.registry = registry;
    this.deployment = deployment;
  }

  /** What the subject of each of a deployment's tables begins with. */
  public static String subjectPrefix(String deployment) {
    return deployment + ".table.";
  }

  public int register(TableVersion version) {
    int id = registry.register(subject(version.name()), toSchema(version));
    // Two versions may differ only in properties, which Avro's canonical form drops.
    if (!version(id).equals(version)) {
      throw new RegistryException(
          INVALID_SCHEMA,
          "The schema registry gave a version of table %s the id of another, %d. Hubcap needs one that tells schemas apart by their custom properties."
              .formatted(version.name(), id));
    }
    return id;
  }

  /** Whether the id is a table's version, and this is that table's subject. */
  public boolean isTableVersion(String subject, int id) {
    try {
      return subject.equals(subject(version(id).name()));
    } catch (RegistryUnavailableException e) {
      throw e;
    } catch (RuntimeException e) { // Another's schema can be unlike ours in any way.
      return false;
    }
  }

  private String subject(TableName name) {
    return subjectPrefix(deployment) + escape(name.schema()) + "." + escape(name.table());
  }

  public TableVersion version(int id) {
    return versions.computeIfAbsent(id, unknown -> fromSchema(id, registry.schema(id)));
  }

  private static Schema toSchema(TableVersion version) {
    Schema value =
        Schema.createUnion(Schema.create(Schema.Type.NULL), Schema.create(Schema.Type.BYTES));
    List<Schema.Field> fields = new ArrayList<>();
    for (TableVersion.Column column : version.columns()) {
      Schema.Field field =
          new Schema.Field("c" + fields.size(), value, null, Schema.Field.NULL_DEFAULT_VALUE);
      field.addProp(ID, column.id());
      field.addProp(COLUMN, column.name());
      field.addProp(TYPE, column.type());
      field.addProp(EQUALITY, column.equality().name());
      fields.add(field);
    }
    Schema schema = Schema.createRecord("Row", null, "dev.hubcap.table", false, fields);
    schema.addProp(FORMAT_PROPERTY, FORMAT);
    schema.addProp(ID, version.id());
    schema.addProp(SCHEMA, version.name().schema());
    schema.addProp(TABLE, version.name().table());
    schema.addProp(KEY, version.key());
    return schema;
  }

  private static TableVersion fromSchema(int id, Schema schema) {
    if (!Integer.valueOf(FORMAT).equals(schema.getObjectProp(FORMAT_PROPERTY))) {
      throw new UnreadableRecordException(
          "schema %d is not a table version that this release knows. If a newer release wrote it, upgrade Hubcap"
              .formatted(id));
    }
    return new TableVersion(
        schema.getProp(ID),
        new TableName(schema.getProp(SCHEMA), schema.getProp(TABLE)),
        schema.getFields().stream()
            .map(
                field ->
                    new TableVersion.Column(
                        field.getProp(ID),
                        field.getProp(COLUMN),
                        field.getProp(TYPE),
                        Equality.valueOf(field.getProp(EQUALITY))))
            .toList(),
        ((List<?>) schema.getObjectProp(KEY)).stream().map(String::valueOf).toList());
  }

  /** Keeps subjects apart, and safe in a URL's path, whatever the name holds. */
  private static String escape(String name) {
    StringBuilder escaped = new StringBuilder();
    for (byte unit : name.getBytes(UTF_8)) {
      if (unit == '_' || (unit > 0 && Character.isLetterOrDigit(unit))) {
        escaped.append((char) unit);
      } else {
        escaped.append('-').append(HexFormat.of().toHexDigits(unit));
      }
    }
    return escaped.toString();
  }
}
