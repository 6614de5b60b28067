package dev.hubcap.registry;

import dev.hubcap.registry.Event.Version;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;

/** What a subject demands of a new version. The names are stored in the topic. */
enum Compatibility {
  NONE,
  BACKWARD,
  BACKWARD_TRANSITIVE,
  FORWARD,
  FORWARD_TRANSITIVE,
  FULL,
  FULL_TRANSITIVE;

  static Compatibility named(String name) {
    return Arrays.stream(values())
        .filter(level -> level.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new ApiException(
                    ApiError.INVALID_LEVEL,
                    "\"compatibility\" must be one of " + Arrays.toString(values()) + "."));
  }

  /** Refuses a candidate that may not follow the given versions, which are oldest first. */
  void check(SchemaText candidate, List<Version> history) {
    List<Version> rivals =
        switch (this) {
          case NONE -> List.of();
          case BACKWARD, FORWARD, FULL ->
              history.subList(Math.max(0, history.size() - 1), history.size());
          case BACKWARD_TRANSITIVE, FORWARD_TRANSITIVE, FULL_TRANSITIVE -> history;
        };
    if (rivals.isEmpty()) {
      return;
    }
    Schema proposed = candidate.parse();
    for (Version rival : rivals) {
      Schema earlier = rival.schema().parse();
      if (this != FORWARD && this != FORWARD_TRANSITIVE) {
        requireReadable(proposed, earlier, "it cannot read data of version " + rival.number());
      }
      if (this != BACKWARD && this != BACKWARD_TRANSITIVE) {
        requireReadable(earlier, proposed, "version " + rival.number() + " cannot read its data");
      }
    }
  }

  private void requireReadable(Schema reader, Schema writer, String otherwise) {
    List<Incompatibility> problems =
        SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
            .getResult()
            .getIncompatibilities();
    if (!problems.isEmpty()) {
      Incompatibility first = problems.get(0);
      throw new ApiException(
          ApiError.INCOMPATIBLE,
          "The schema is not %s compatible: %s (%s at %s: %s)."
              .formatted(
                  this, otherwise, first.getType(), first.getLocation(), first.getMessage()));
    }
  }
}
