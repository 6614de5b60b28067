package dev.hubcap.schemas.registry;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;

/** What an administrator's commands ask of Hubcap's own registry. */
public final class RegistryUpkeep {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int ALREADY_DELETED = 40406;

  private final RegistryTransport transport;

  /** One version of a subject. */
  public record Entry(String subject, int version, int id) {}

  public RegistryUpkeep(RegistryAccess access) {
    transport = new RegistryTransport(access, PATIENCE);
  }

  /** Whether the registry is Hubcap's at all. */
  public boolean isHubcaps() {
    try {
      return transport.get("/cluster").has("instances");
    } catch (RegistryException e) {
      return false;
    }
  }

  /** Every version that is not deleted, of the subjects that begin so. */
  public List<Entry> entries(String subjectPrefix) {
    return transport
        .list("/schemas?subjectPrefix=" + RestSchemaRegistry.encode(subjectPrefix))
        .valueStream()
        .map(RegistryUpkeep::entry)
        .toList();
  }

  public boolean isReferenced(Entry entry) {
    return !transport.list(path(entry) + "/referencedby").isEmpty();
  }

  /** The subject loses the version, and the id still resolves. */
  public void deleteSoftly(Entry entry) {
    try {
      transport.delete(path(entry));
    } catch (RegistryException e) {
      if (e.errorCode() != ALREADY_DELETED) { // By an attempt whose answer was lost.
        throw e;
      }
    }
  }

  private static Entry entry(JsonNode json) {
    return new Entry(
        json.path("subject").asText(), json.path("version").asInt(), json.path("id").asInt());
  }

  private static String path(Entry entry) {
    return "/subjects/"
        + RestSchemaRegistry.encode(entry.subject())
        + "/versions/"
        + entry.version();
  }
}
