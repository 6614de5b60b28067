package dev.hubcap.it.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The runs of each measure for each contender, as a Markdown table. */
final class Figures {
  private final Map<String, Map<String, List<Double>>> measures = new LinkedHashMap<>();
  private final Set<String> contenders = new LinkedHashSet<>();

  void add(String measure, String contender, double value) {
    contenders.add(contender);
    measures
        .computeIfAbsent(measure, unused -> new HashMap<>())
        .computeIfAbsent(contender, unused -> new ArrayList<>())
        .add(value);
    System.out.printf("%s, %s: %s%n", contender, measure, number(value));
  }

  /** The first contender is held against each other one. A ratio's range is from the extremes. */
  String table() {
    List<String> all = List.copyOf(contenders);
    List<String> peers = all.subList(1, all.size());
    StringBuilder table = new StringBuilder();
    table.append(
        line(
            Stream.of(
                Stream.of("median (range)"),
                all.stream(),
                peers.stream().map(peer -> "ratio to " + peer))));
    table.append("|---".repeat(1 + all.size() + peers.size())).append("|\n");
    measures.forEach(
        (measure, runs) ->
            table.append(
                line(
                    Stream.of(
                        Stream.of(measure),
                        all.stream()
                            .map(
                                name -> runs.containsKey(name) ? cell(spread(runs.get(name))) : ""),
                        peers.stream()
                            .map(
                                peer ->
                                    runs.containsKey(peer) && runs.containsKey(all.get(0))
                                        ? cell(
                                            ratio(
                                                spread(runs.get(all.get(0))),
                                                spread(runs.get(peer))))
                                        : "")))));
    return table.toString();
  }

  private static String line(Stream<Stream<String>> cells) {
    return cells.flatMap(Function.identity()).collect(joining(" | ", "| ", " |\n"));
  }

  /** The median, the least and the most. */
  private static double[] spread(List<Double> runs) {
    double[] sorted = runs.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return new double[] {
      (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2,
      sorted[0],
      sorted[sorted.length - 1]
    };
  }

  private static double[] ratio(double[] ours, double[] theirs) {
    return new double[] {ours[0] / theirs[0], ours[1] / theirs[2], ours[2] / theirs[1]};
  }

  private static String cell(double[] spread) {
    return spread[1] == spread[2]
        ? number(spread[0])
        : "%s (%s to %s)".formatted(number(spread[0]), number(spread[1]), number(spread[2]));
  }

  private static String number(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
