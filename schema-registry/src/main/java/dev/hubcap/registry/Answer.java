package dev.hubcap.registry;

import com.fasterxml.jackson.databind.JsonNode;

/** An HTTP status, and the JSON that goes with it. */
record Answer(int status, JsonNode body) {
  static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int MAX_MESSAGE_LENGTH = 1000;

  static Answer of(Object value) {
    return new Answer(200, value instanceof JsonNode json ? json : Json.MAPPER.valueToTree(value));
  }

  static Answer error(ApiError error, String message) {
    return new Answer(
        error.status(),
        Json.MAPPER
            .createObjectNode()
            .put("error_code", error.code())
            .put("message", brief(message)));
  }

  /** Avro's messages quote whole schemas. */
  static String brief(String message) {
    return message.length() > MAX_MESSAGE_LENGTH
        ? message.substring(0, MAX_MESSAGE_LENGTH) + "..."
        : message;
  }

  boolean is(ApiError error) {
    return status == error.status() && body.path("error_code").asInt() == error.code();
  }

  String message() {
    return body.path("message").asText("HTTP status " + status);
  }
}
