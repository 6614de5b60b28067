package dev.hubcap.registry;

import static dev.hubcap.registry.ServedInstance.tree;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hubcap.registry.MemoryTopic.Fault;
import dev.hubcap.registry.Roster.Candidate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Several instances over real HTTP, with the test in the place of Kafka's group. */
class InstancesTest {
  private static final String SECRET = "the secret";
  private static final String INT = "{'schema':'\\'int\\''}";
  private static final String LONG = "{'schema':'\\'long\\''}";

  private final MemoryTopic topic = new MemoryTopic();
  private final List<ServedInstance> started = new ArrayList<>();
  private int generation;

  @AfterEach
  void stop() {
    started.forEach(ServedInstance::close);
  }

  @Test
  void aLowerIdTakesOverAtTheRollCallAndNotBefore() {
    ServedInstance five = start(5, SECRET);
    five.ok("POST", "/subjects/a/versions", INT);
    ServedInstance two = start(2, SECRET);
    assertThat(masterAt(two)).isEqualTo(5);

    rollCall(five, two);

    assertThat(masterAt(five)).isEqualTo(2);
    assertThat(five.get("/cluster").path("members")).isEqualTo(tree("[2,5]"));
    assertThat(five.ok("POST", "/subjects/a/versions", LONG)).isEqualTo(tree("{'id':2}"));
  }

  @Test
  void theMastersRefusalReachesTheCaller() {
    start(1, SECRET).ok("POST", "/subjects/a/versions", LONG);
    ServedInstance follower = start(2, SECRET);

    assertThat(follower.refusal("POST", "/subjects/a/versions", INT)).isEqualTo(409);
    assertThat(follower.refusal("DELETE", "/subjects/a?permanent=true", "")).isEqualTo(40405);
  }

  @Test
  void anUpdateIsAnsweredOnlyOnceTheInstanceHasIt() {
    ServedInstance master = start(1, SECRET);
    ServedInstance follower = start(2, SECRET);
    follower.log.lagging = true;

    CompletableFuture<JsonNode> listed =
        CompletableFuture.supplyAsync(
            () -> {
              follower.ok("POST", "/subjects/a%2Fb/versions?normalize=false", INT);
              return follower.get("/subjects");
            });
    await().until(() -> !master.get("/subjects").isEmpty());
    follower.log.readSettled();

    assertThat(listed.join()).isEqualTo(tree("['a/b']"));
  }

  @Test
  void whatALaggingCopyLacksIsLookedForInTheLog() {
    ServedInstance master = start(1, SECRET);
    ServedInstance follower = start(2, SECRET);
    follower.log.lagging = true;
    master.ok("POST", "/subjects/a/versions", INT);

    assertThat(follower.get("/subjects/a/versions")).isEqualTo(tree("[1]"));
  }

  @Test
  void anUpdateWaitsForTheElection() {
    ServedInstance master = start(1, SECRET);
    ServedInstance follower = start(2, SECRET);
    master.close();

    CompletableFuture<JsonNode> answer =
        CompletableFuture.supplyAsync(() -> follower.ok("POST", "/subjects/a/versions", INT));
    rollCall(follower);

    assertThat(answer.join()).isEqualTo(tree("{'id':1}"));
  }

  @Test
  void aDeletionInDoubtIsNotRepeated() {
    ServedInstance master = start(1, SECRET);
    master.ok("POST", "/subjects/a/versions", INT);
    master.ok("POST", "/subjects/a/versions", LONG);
    ServedInstance follower = start(2, SECRET);
    topic.faults.addAll(List.of(Fault.LOST, Fault.COMMITTED));

    assertThat(follower.refusal("DELETE", "/subjects/a/versions/latest", "")).isEqualTo(50001);
    assertThat(follower.get("/subjects/a/versions")).isEqualTo(tree("[1]"));
  }

  @Test
  void anInstanceWithoutKafkaReadsRefusesAndCatchesUp() {
    ServedInstance master = start(1, SECRET);
    ServedInstance follower = start(2, SECRET);
    master.ok("POST", "/subjects/a/versions", INT);
    follower.log.cutOff = true;

    assertThat(follower.refusal("POST", "/subjects/b/versions", LONG)).isEqualTo(50001);
    assertThat(master.get("/subjects")).isEqualTo(tree("['a']"));
    master.ok("POST", "/subjects/a/versions", LONG);
    assertThat(follower.get("/subjects/a/versions")).isEqualTo(tree("[1]"));

    follower.log.cutOff = false;
    assertThat(follower.get("/schemas/ids/2/schema")).isEqualTo(tree("'long'"));
  }

  @Test
  void aMasterThatWakesAsksForARollCallInsteadOfFencing() {
    ServedInstance one = start(1, SECRET);
    ServedInstance two = start(2, SECRET);
    rollCall(one, two);
    assertThat(one.server.election().takeWishForRollCall()).isFalse();

    rollCall(two);

    assertThat(one.server.election().takeWishForRollCall()).isTrue();
    assertThat(one.server.election().takeWishForRollCall()).isFalse();
    assertThat(one.ok("POST", "/subjects/a/versions", INT)).isEqualTo(tree("{'id':1}"));
    assertThat(masterAt(one)).isEqualTo(2);
  }

  @Test
  void aRestartedMasterResumesWithoutARollCall() {
    ServedInstance first = start(1, SECRET);
    first.close();
    ServedInstance restarted = add(new ServedInstance(topic, 1, SECRET, null, first.url), SECRET);

    assertThat(restarted.ok("POST", "/subjects/a/versions", INT)).isEqualTo(tree("{'id':1}"));
  }

  @Test
  void aMasterThatRestartsWithAnotherSecretIsRefusedAndTheOthersStay() {
    ServedInstance first = start(1, SECRET);
    ServedInstance two = start(2, SECRET);
    rollCall(first, two);
    first.close();
    ServedInstance restarted = add(new ServedInstance(topic, 1, "typo", null, first.url), "typo");

    rollCall(restarted, two);
    rollCall(restarted, two);

    assertThat(restarted.server.failure()).isDone();
    assertThat(two.server.failure()).isNotDone();
    assertThat(masterAt(two)).isEqualTo(2);
  }

  @Test
  void theMasterRefusesAWrongCredentialAndADuplicateId() {
    ServedInstance master = start(2, SECRET);
    ServedInstance three = start(3, SECRET);
    rollCall(master, three);
    int records = topic.records.size();

    assertThatThrownBy(() -> start(1, "another"))
        .hasMessageContainingAll("Wrong credential", "instance 2");
    assertThatThrownBy(() -> start(1, null)).hasMessageContaining("Wrong credential");
    assertThatThrownBy(() -> start(2, SECRET))
        .hasMessageContaining("Duplicate id: instance 2 at " + master.url);
    assertThatThrownBy(() -> start(3, SECRET))
        .hasMessageContaining("Duplicate id: instance 3 at " + three.url);
    assertThat(topic.records).hasSize(records);

    three.close();
    assertThat(masterAt(start(3, SECRET))).isEqualTo(2);
  }

  @Test
  void aNewcomerThatAdvertisesARunningInstancesAddressIsRefused() {
    ServedInstance master = start(2, SECRET);
    ServedInstance three = start(3, SECRET);
    rollCall(master, three);
    int records = topic.records.size();

    assertThatThrownBy(() -> add(new ServedInstance(topic, 2, SECRET, null, master.url), SECRET))
        .hasMessageContaining("Duplicate id: instance 2 at " + master.url);
    assertThatThrownBy(() -> add(new ServedInstance(topic, 1, SECRET, null, three.url), SECRET))
        .hasMessageContaining("Duplicate address: instance 3 at " + three.url);
    assertThat(topic.records).hasSize(records);
  }

  @Test
  void aStartingInstanceAnswersAnAdmissionsQuestionAtOnce() {
    ServedInstance starting = start(1, SECRET);
    starting.started = new CompletableFuture<>();
    starting.started.completeOnTimeout(starting.server, 30, SECONDS);

    assertThat(starting.send("GET", "/cluster", "", Peers.RECEIVER, "a predecessor").statusCode())
        .isEqualTo(503);
  }

  @Test
  void aWinnerThatKafkaForbidsToWriteGivesWay() {
    ServedInstance two = start(2, SECRET);
    ServedInstance one = start(1, SECRET);
    one.log.forbidden = true;

    rollCall(two, one);

    assertThat(one.server.failure().toCompletableFuture().getNow("")).contains("Kafka user");
    assertThat(one.server.admitted()).isNotDone();
    rollCall(two);
    assertThat(two.ok("POST", "/subjects/a/versions", INT)).isEqualTo(tree("{'id':1}"));
  }

  @Test
  void whatGetsPastADeadMasterIsRefusedAtTheSecondRollCall() {
    ServedInstance master = start(2, SECRET);
    ServedInstance five = start(5, SECRET);
    rollCall(master, five);
    master.close();
    ServedInstance stranger = start(1, "another");
    ServedInstance twin = start(5, SECRET);

    rollCall(stranger, twin, five);
    assertThat(twin.server.failure()).isNotDone();
    assertThat(twin.server.election().takeWishForRollCall()).isTrue();
    rollCall(stranger, twin, five);

    assertThat(stranger.server.failure().toCompletableFuture().getNow(""))
        .contains("Wrong credential");
    assertThat(twin.server.failure().toCompletableFuture().getNow("")).contains("Duplicate id");
    assertThat(five.server.failure()).isNotDone();
    assertThat(five.get("/cluster").path("members")).isEqualTo(tree("[5]"));
    assertThat(five.ok("POST", "/subjects/a/versions", INT)).isEqualTo(tree("{'id':1}"));
  }

  @Test
  void aRivalThatDiedDuringTheRollCallCostsNothing() {
    ServedInstance old = start(1, SECRET);
    Candidate ghost = old.server.election().candidate();
    ServedInstance two = start(2, SECRET);
    rollCall(two);
    old.close();
    ServedInstance successor = start(1, SECRET);
    Election election = successor.server.election();

    election.onRollCall(
        ++generation, List.of(new Candidate(ghost.instance(), 0), election.candidate()));
    rollCall(two, successor);

    assertThat(successor.server.failure()).isNotDone();
    assertThat(masterAt(two)).isEqualTo(1);
  }

  @Test
  void clientsNeedTheTokenAndInstancesTheSecret() {
    ServedInstance master = add(new ServedInstance(topic, 1, SECRET, "t:1"), SECRET);
    ServedInstance follower = add(new ServedInstance(topic, 2, SECRET, "t:1"), SECRET);
    String incarnation = master.server.election().candidate().instance().incarnation();

    assertThat(putLevel(follower, "Authorization", basic("anyone:t:1"))).isEqualTo(200);
    assertThat(putLevel(follower, "Authorization", "Bearer t:1")).isEqualTo(200);
    for (String wrong : List.of(basic("t:1"), basic("u:"), "Basic %", "Bearer", "Bearer t:")) {
      assertThat(putLevel(follower, "Authorization", wrong)).as(wrong).isEqualTo(401);
    }
    assertThat(follower.send("GET", "/cluster", "").headers().firstValue("WWW-Authenticate"))
        .hasValue("Basic realm=\"hubcap\"");
    assertThat(putLevel(master, Peers.RECEIVER, incarnation)).isEqualTo(403);
    assertThat(putLevel(follower, Peers.RECEIVER, incarnation)).isEqualTo(410);
  }

  private static int putLevel(ServedInstance instance, String header, String value) {
    return instance
        .send(
            "PUT",
            "/config",
            "{'compatibility':'NONE'}",
            "Content-Type",
            "application/json",
            header,
            value)
        .statusCode();
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  private static int masterAt(ServedInstance instance) {
    return instance.get("/cluster").path("master").asInt();
  }

  private ServedInstance start(int id, String secret) {
    return add(new ServedInstance(topic, id, secret, null), secret);
  }

  private ServedInstance add(ServedInstance instance, String secret) {
    started.add(instance);
    instance.server.enter(secret == null);
    return instance;
  }

  private void rollCall(ServedInstance... present) {
    List<Election> elections = Stream.of(present).map(one -> one.server.election()).toList();
    List<Candidate> candidates = elections.stream().map(Election::candidate).toList();
    generation++;
    elections.forEach(election -> election.onRollCall(generation, candidates));
  }
}
