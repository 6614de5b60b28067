package dev.hubcap.registry;

import static dev.hubcap.registry.Fixtures.ORDERS;
import static dev.hubcap.registry.Fixtures.assertRefused;
import static dev.hubcap.registry.Fixtures.json;
import static dev.hubcap.registry.Fixtures.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.registry.Event.Version;
import dev.hubcap.registry.MemoryTopic.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class RegistryTest {
  private final MemoryTopic topic = new MemoryTopic();
  private final Registry registry = start();

  private Registry start() {
    MemoryTopic.Handle log = topic.connect();
    log.lagging = true;
    Registry started = Registry.open(log, Credential.unshared().introduce(1, "http://unused"));
    started.takeOver();
    return started;
  }

  @Test
  void idsBelongToSchemasAndVersionsToSubjects() {
    Subject other = new Subject("other");
    Version first = registry.register(ORDERS, numbered(1));

    assertThat(registry.register(ORDERS, numbered(2)))
        .isEqualTo(new Version(ORDERS, 2, 2, numbered(2)));
    assertThat(registry.register(other, numbered(2)))
        .isEqualTo(new Version(other, 1, 2, numbered(2)));
    assertThat(registry.register(ORDERS, numbered(1))).isEqualTo(first);
    assertThat(registry.catalog().history(ORDERS, Scope.LIVE)).hasSize(2);
  }

  @Test
  void aRestartKeepsSchemasAndLevels() {
    registry.register(ORDERS, numbered(1));
    registry.update(() -> new Event.SubjectLevel(ORDERS, Compatibility.NONE));
    registry.update(() -> new Event.DefaultLevel(Compatibility.FULL));

    Registry restarted = start();

    assertThat(restarted.schema(1)).contains(numbered(1));
    assertThat(restarted.catalog().level(ORDERS)).contains(Compatibility.NONE);
    assertThat(restarted.catalog().defaultLevel()).isEqualTo(Compatibility.FULL);
    assertThat(restarted.register(ORDERS, numbered(2)).id()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void aWriteInDoubtIsSettledAndMadeOnce(Fault fault) {
    topic.faults.add(fault);

    assertThat(registry.register(ORDERS, numbered(1)).id()).isEqualTo(1);
    assertThat(start().catalog().history(ORDERS, Scope.LIVE)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aDeletionInDoubtTakesOneVersion(Fault fault) {
    registry.register(ORDERS, numbered(1));
    registry.register(ORDERS, numbered(2));
    Deletions deletions = new Deletions(registry.catalog(), subject -> false);
    topic.faults.add(fault);

    registry.update(() -> deletions.ofVersion(ORDERS, Reference.LATEST, false));

    assertThat(start().catalog().history(ORDERS, Scope.LIVE)).hasSize(1);
  }

  @Test
  void anIdCommittedWithoutAnAnswerIsNotGivenAgain() {
    topic.faults.addAll(List.of(Fault.LOST, Fault.COMMITS_AT_THE_NEXT_FENCE));
    assertRefused(ApiError.STORE_FAILED, () -> registry.register(ORDERS, numbered(1)));
    assertThat(registry.catalog().history(ORDERS, Scope.LIVE)).isEmpty();

    assertThat(registry.register(ORDERS, numbered(2)).id()).isEqualTo(2);
    assertThat(registry.schema(1)).contains(numbered(1));
  }

  @Test
  void withoutTheLogKnownSchemasAreServedAndNoIdIsCalledUnknown() {
    registry.register(ORDERS, numbered(1));
    topic.down = true;

    assertThat(registry.schema(1)).contains(numbered(1));
    assertThat(registry.register(ORDERS, numbered(1)).id()).isEqualTo(1);
    assertRefused(ApiError.STORE_FAILED, () -> registry.register(ORDERS, numbered(2)));
    assertRefused(ApiError.STORE_FAILED, () -> registry.schema(2));

    topic.down = false;
    assertThat(registry.register(ORDERS, numbered(2)).id()).isEqualTo(2);
  }

  @Test
  void aReplacedInstanceRefusesWritesYetFindsItsSuccessorsIds() {
    List<Registry> successor = new ArrayList<>();
    topic.beforeAppend =
        () -> {
          successor.add(start());
          topic.beforeFence =
              () -> {
                throw new AssertionError("The successor was fenced");
              };
        };

    assertRefused(ApiError.STORE_FAILED, () -> registry.register(ORDERS, numbered(1)));
    assertRefused(ApiError.NO_MASTER, () -> registry.register(ORDERS, numbered(1)));
    assertThat(successor.get(0).register(ORDERS, numbered(2)).id()).isEqualTo(1);
    assertThat(registry.schema(1)).contains(numbered(2));
  }

  @Test
  void aSuccessorThatStartsDuringRecoveryStillWins() {
    List<Registry> successor = new ArrayList<>();
    topic.faults.add(Fault.LOST);
    topic.beforeFence = () -> successor.add(start());

    assertRefused(ApiError.STORE_FAILED, () -> registry.register(ORDERS, numbered(1)));
    assertThat(successor.get(0).register(ORDERS, numbered(2)).id()).isEqualTo(1);
  }

  @Test
  void aNewerFormatStopsTheStart() {
    topic.records.add(json("{'format':3,'type':'delete'}").getBytes(UTF_8));

    assertThatThrownBy(this::start).hasMessageContainingAll("format 3", "Upgrade");
  }

  @Test
  void aMissingRecordStopsTheStart() {
    registry.register(ORDERS, numbered(1));
    registry.register(new Subject("other"), numbered(2));
    topic.records.remove(1);

    assertThatThrownBy(this::start).hasMessageContaining("does not follow");
  }

  @Test
  void aClosedRegistryDoesNotWrite() {
    registry.close();

    assertRefused(ApiError.STORE_FAILED, () -> registry.register(ORDERS, numbered(1)));
  }

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noIdChangesItsMeaningDespiteFaultsAndTakeovers(long seed) {
    Random random = new Random(seed);
    List<Fault> faults = List.of(Fault.values());
    List<Registry> instances = new ArrayList<>(List.of(start(), start()));
    Map<Integer, SchemaText> acknowledged = new HashMap<>();
    for (int step = 0; step < 200; step++) {
      if (random.nextInt(20) == 0) {
        topic.faults.clear();
        topic.beforeAppend = () -> instances.add(0, start());
      }
      while (topic.faults.size() < 3 && random.nextInt(3) == 0) {
        topic.faults.add(faults.get(random.nextInt(faults.size())));
      }
      SchemaText schema = numbered(random.nextInt(100));
      try {
        Subject subject = new Subject("s" + random.nextInt(5));
        int id = instances.get(random.nextInt(2)).register(subject, schema).id();
        assertThat(acknowledged.computeIfAbsent(id, unused -> schema))
            .as("seed %d", seed)
            .isEqualTo(schema);
      } catch (ApiException e) {
        assertThat(e.error()).isIn(ApiError.STORE_FAILED, ApiError.NO_MASTER);
      }
    }

    topic.beforeAppend = () -> {};
    Registry last = start();
    assertThat(acknowledged.values())
        .as("seed %d", seed)
        .hasSizeGreaterThan(20)
        .doesNotHaveDuplicates();
    acknowledged.forEach(
        (id, schema) -> assertThat(last.schema(id)).as("seed %d", seed).contains(schema));
  }
}
