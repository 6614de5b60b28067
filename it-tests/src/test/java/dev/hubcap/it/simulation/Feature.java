package dev.hubcap.it.simulation;

import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;

/** What a history may have besides updates, delays and skewed clocks. Each has a random few. */
enum Feature {
  /** And inserts, and changes of key. */
  DELETES,
  TRUNCATES,
  /** Nodes refuse some rows for a while, and operators retry what was parked. */
  PARKING,
  /** One spoke starts with a row that differs from the others'. */
  DRIFT,
  REPAIRS,
  /** A node joins by copying the hub under load. */
  JOINING,
  PAUSES,
  /** Of capture, the router and apply, and lost connections and lock fights. */
  CRASHES,
  /** Chunks so small that most transactions are large, and rows span them. */
  SMALL_CHUNKS,
  /** The hub's applications only read. */
  QUIET_HUB;

  static Set<Feature> pick(SplittableRandom random) {
    Set<Feature> features = EnumSet.allOf(Feature.class);
    features.removeIf(feature -> random.nextInt(3) > 0);
    return features;
  }
}
