package dev.hubcap.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** A client of Confluent's REST API. Ids never change meaning, so it caches answers for good. */
public final class RestSchemaRegistry implements SchemaRegistry {
  private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(10);
  private static final int INCOMPATIBLE = 409;
  private static final Set<Integer> NO_LEVEL = Set.of(40401, 40408);
  private static final int INVALID_SCHEMA = 42201;

  /** Keyed by text, since {@link Schema#equals} overlooks docs and aliases. */
  private record Registration(String subject, String text) {}

  private final RegistryTransport transport;
  private final Map<Registration, Integer> ids = new ConcurrentHashMap<>();
  private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

  /** Each address may have a path prefix, and {@code user:password@} for basic authentication. */
  public RestSchemaRegistry(List<URI> addresses) {
    this(addresses, DEFAULT_PATIENCE);
  }

  public RestSchemaRegistry(List<URI> addresses, Duration patience) {
    this(new RegistryAccess(addresses, null), patience);
  }

  public RestSchemaRegistry(RegistryAccess access) {
    this(access, DEFAULT_PATIENCE);
  }

  /** A call starts no new attempt after {@code patience}, and waits half of it for one at most. */
  public RestSchemaRegistry(RegistryAccess access, Duration patience) {
    transport = new RegistryTransport(access, patience);
  }

  @Override
  public int register(String subject, Schema schema) {
    Registration registration = new Registration(subject, schema.toString());
    Integer id = ids.get(registration);
    if (id == null) {
      id = post(registration);
      ids.put(registration, id);
    }
    return id;
  }

  @Override
  public int registerEvolving(String subject, Schema schema) {
    try {
      return register(subject, schema);
    } catch (RegistryException e) {
      String config = "/config/" + encode(subject);
      if (e.errorCode() != INCOMPATIBLE || hasLevel(config)) {
        throw e;
      }
      transport.put(config, JsonNodeFactory.instance.objectNode().put("compatibility", "NONE"));
      return register(subject, schema);
    }
  }

  private boolean hasLevel(String config) {
    try {
      transport.get(config);
      return true;
    } catch (RegistryException e) {
      if (NO_LEVEL.contains(e.errorCode())) {
        return false;
      }
      throw e;
    }
  }

  /** Returns the same instance each time, so callers may key their own caches by identity. */
  @Override
  public Schema schema(int id) {
    Schema cached = schemas.get(id);
    if (cached != null) {
      return cached;
    }
    // Not computeIfAbsent: a slow request would hold up other ids in the same bin.
    Schema fetched = fetch(id);
    Schema earlier = schemas.putIfAbsent(id, fetched);
    return earlier == null ? fetched : earlier;
  }

  private int post(Registration registration) {
    JsonNode body = JsonNodeFactory.instance.objectNode().put("schema", registration.text());
    JsonNode id =
        transport
            .post("/subjects/" + encode(registration.subject()) + "/versions", body)
            .path("id");
    if (!id.isInt()) {
      throw notARegistry("id");
    }
    return id.intValue();
  }

  private Schema fetch(int id) {
    JsonNode text = transport.get("/schemas/ids/" + id).path("schema");
    if (!text.isTextual()) {
      throw notARegistry("schema");
    }
    try {
      // Records already use this schema, so it is too late to be stricter than the registry was.
      return new Schema.Parser(NameValidator.NO_VALIDATION)
          .setValidateDefaults(false)
          .parse(text.textValue());
    } catch (RuntimeException e) {
      throw new RegistryException(
          INVALID_SCHEMA,
          "Schema %d in the registry is not a self-contained Avro schema: %s"
              .formatted(id, e.getMessage()));
    }
  }

  private static RegistryUnavailableException notARegistry(String field) {
    return new RegistryUnavailableException(
        "The answer has no \"%s\". Check that the address is a schema registry's.".formatted(field),
        null);
  }

  static String encode(String subject) {
    // URLEncoder is for forms: in a path '+' is no space, and "." and ".." name directories.
    String encoded = URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    return subject.equals(".") || subject.equals("..") ? encoded.replace(".", "%2E") : encoded;
  }
}
