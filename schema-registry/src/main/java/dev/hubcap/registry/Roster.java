package dev.hubcap.registry;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What an instance makes of the processes in Kafka's group. Where two have different secrets or one
 * id, the master stays, or else the one that was there first. Everyone sees the same list, and so
 * comes to the same result. See InstancesTest.
 *
 * @param members lowest id first, and empty if this instance is refused
 */
record Roster(List<Instance> members, Optional<String> refusal) {
  /**
   * A process in the group.
   *
   * @param since the generation of the group in which it was admitted, or {@link #NEWCOMER}
   */
  record Candidate(Instance instance, int since) {
    static final int NEWCOMER = Integer.MAX_VALUE;
  }

  static Roster of(
      List<Candidate> candidates, Instance self, Credential credential, Optional<Instance> master) {
    List<Instance> byPrecedence =
        candidates.stream()
            .sorted(
                Comparator.comparing(
                        (Candidate candidate) -> !master.equals(Optional.of(candidate.instance())))
                    .thenComparingInt(Candidate::since)
                    .thenComparingInt(candidate -> candidate.instance().id())
                    .thenComparing(candidate -> candidate.instance().incarnation()))
            .map(Candidate::instance)
            .toList();
    if (!credential.isHeldBy(byPrecedence.get(0))) {
      return refused(wrongCredential(byPrecedence.get(0)));
    }
    Map<Integer, Instance> byId = new TreeMap<>();
    byPrecedence.stream()
        .filter(credential::isHeldBy)
        .forEach(instance -> byId.putIfAbsent(instance.id(), instance));
    Instance holder = byId.getOrDefault(self.id(), self);
    return holder.equals(self)
        ? new Roster(List.copyOf(byId.values()), Optional.empty())
        : refused(duplicate(holder));
  }

  boolean elects(Instance instance) {
    return members.indexOf(instance) == 0;
  }

  static String wrongCredential(Instance running) {
    return "Wrong credential: the running %s has another secret, or none. Every instance needs the same secret in registry.secret-file."
        .formatted(running);
  }

  static String duplicate(Instance running) {
    return running.id() == InstanceSettings.LAST_ID
        ? "Duplicate id: the %s is running. One hubcap run is enough.".formatted(running)
        : "Duplicate id: %s is running. Choose another --id.".formatted(running);
  }

  private static Roster refused(String reason) {
    return new Roster(List.of(), Optional.of(reason));
  }
}
