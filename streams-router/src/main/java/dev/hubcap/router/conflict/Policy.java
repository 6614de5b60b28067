package dev.hubcap.router.conflict;

import java.nio.file.Path;
import java.util.List;

/** Who wins a clash. Whatever a policy leaves open goes to the later commit. */
public sealed interface Policy {
  /** As the configuration and the conflict log spell it. */
  String label();

  record Latest() implements Policy {
    @Override
    public String label() {
      return "latest";
    }
  }

  record Earliest() implements Policy {
    @Override
    public String label() {
      return "earliest";
    }
  }

  record Hub() implements Policy {
    @Override
    public String label() {
      return "hub";
    }
  }

  /** The first node is the strongest, and those that are not listed come last. */
  record Priority(List<String> nodes) implements Policy {
    public Priority {
      nodes = List.copyOf(nodes);
    }

    @Override
    public String label() {
      return "priority";
    }

    int placeOf(Write write) {
      int place = nodes.indexOf(write.node());
      return place < 0 ? nodes.size() : place;
    }
  }

  /** The version with the greater value in a column, or else with the lesser. NULL loses. */
  record Extreme(String column, boolean maximum) implements Policy {
    @Override
    public String label() {
      return maximum ? "maximum" : "minimum";
    }
  }

  /** A user's own {@link dev.hubcap.api.ConflictResolver}. */
  record Resolver(String className, Path jar) implements Policy {
    @Override
    public String label() {
      return className;
    }
  }
}
