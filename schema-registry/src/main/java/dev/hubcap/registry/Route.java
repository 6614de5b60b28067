package dev.hubcap.registry;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** A method and a path, in which "*" stands for any one segment, and what answers them. */
record Route(String method, List<String> pattern, Action action) {
  interface Action {
    /** Returns what is to be sent as JSON. */
    Object answer(Request request) throws IOException;
  }

  static Route of(String method, String pattern, Action action) {
    return new Route(method, List.of(pattern.split("/")), action);
  }

  boolean matches(List<String> path) {
    return path.size() == pattern.size()
        && IntStream.range(0, path.size())
            .allMatch(i -> pattern.get(i).equals("*") || pattern.get(i).equals(path.get(i)));
  }
}
