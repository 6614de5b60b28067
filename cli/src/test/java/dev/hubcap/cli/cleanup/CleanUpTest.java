package dev.hubcap.cli.cleanup;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.records.ParkedAtRouter;
import java.util.List;
import org.junit.jupiter.api.Test;

class CleanUpTest {
  private static final List<String> NODES = List.of("hub", "s1");

  @Test
  void whatTheRouterHasParkedKeepsEveryVersion() {
    ParkedAtRouter parked =
        new ParkedAtRouter(
            4,
            "s1",
            "hub",
            false,
            1,
            1,
            1,
            1,
            1,
            "t",
            "1",
            "",
            0,
            1,
            0,
            ParkedAtRouter.Request.NONE);

    assertThatThrownBy(() -> CleanUp.requireAllVisible(List.of(parked), NODES, NODES::contains))
        .hasMessageContainingAll("Nothing was removed", "router.4");
  }

  @Test
  void soDoesAMemberThatCannotBeAsked() {
    assertThatThrownBy(() -> CleanUp.requireAllVisible(List.of(), NODES, "hub"::equals))
        .hasMessageContainingAll("Nothing was removed", "hubcap remove s1");
  }
}
