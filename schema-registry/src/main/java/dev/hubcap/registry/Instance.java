package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * How a registry process introduces itself to the others.
 *
 * @param incarnation differs at each start
 * @param proof shows that it has the secret; see {@link Credential}
 */
record Instance(int id, String url, String incarnation, String proof) {
  static Instance fromJson(JsonNode json) {
    return new Instance(
        json.path("id").asInt(),
        json.path("url").asText(),
        json.path("incarnation").asText(),
        json.path("proof").asText());
  }

  ObjectNode toJson() {
    return toPublicJson().put("proof", proof);
  }

  /** Without the proof, against which a weak secret could be guessed. */
  ObjectNode toPublicJson() {
    return Json.MAPPER
        .createObjectNode()
        .put("id", id)
        .put("url", url)
        .put("incarnation", incarnation);
  }

  @Override
  public String toString() {
    return (id == InstanceSettings.LAST_ID ? "instance of hubcap run" : "instance " + id)
        + " at "
        + url;
  }
}
