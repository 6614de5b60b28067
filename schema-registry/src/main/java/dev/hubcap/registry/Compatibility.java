package dev.hubcap.registry;

import dev.hubcap.registry.Event.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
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

  private static final int MOST_OBJECTIONS = 20;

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

  /** Why the candidate may not follow the given versions, which are oldest first. */
  List<String> objections(
      SchemaText candidate, List<Version> history, Function<SchemaText, Schema> parser) {
    List<Version> rivals =
        switch (this) {
          case NONE -> List.of();
          case BACKWARD, FORWARD, FULL ->
              history.subList(Math.max(0, history.size() - 1), history.size());
          case BACKWARD_TRANSITIVE, FORWARD_TRANSITIVE, FULL_TRANSITIVE -> history;
        };
    if (rivals.isEmpty()) {
      return List.of();
    }
    Schema proposed = parser.apply(candidate);
    List<String> objections = new ArrayList<>();
    for (int i = rivals.size() - 1; i >= 0 && objections.isEmpty(); i--) {
      int number = rivals.get(i).number();
      Schema earlier = parser.apply(rivals.get(i).schema());
      if (this != FORWARD && this != FORWARD_TRANSITIVE) {
        objections.addAll(
            unreadable(proposed, earlier, "it cannot read data of version " + number));
      }
      if (this != BACKWARD && this != BACKWARD_TRANSITIVE) {
        objections.addAll(
            unreadable(earlier, proposed, "version " + number + " cannot read its data"));
      }
    }
    return objections;
  }

  private List<String> unreadable(Schema reader, Schema writer, String consequence) {
    List<Incompatibility> problems =
        SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
            .getResult()
            .getIncompatibilities();
    return problems.stream()
        .limit(MOST_OBJECTIONS)
        .map(
            problem ->
                "The schema is not %s compatible: %s (%s at %s: %s)."
                    .formatted(
                        this,
                        consequence,
                        problem.getType(),
                        problem.getLocation(),
                        problem.getMessage()))
        .toList();
  }
}
