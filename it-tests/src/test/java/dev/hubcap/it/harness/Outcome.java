package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

/** What a command printed, and its exit status. */
public record Outcome(int status, String out, String err) {
  public Outcome succeeded() {
    assertThat(status).as("exit status; output:%n%s%s", out, err).isZero();
    return this;
  }

  /** Ended with this status and message, and with no stack trace. */
  public Outcome failed(int expected, String... message) {
    assertThat(status).as("exit status; output:%n%s%s", out, err).isEqualTo(expected);
    assertThat(out + err).contains(message).doesNotContain("\tat ");
    return this;
  }

  public JsonNode json() {
    try {
      return new ObjectMapper().readTree(out);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + out + err, e);
    }
  }
}
