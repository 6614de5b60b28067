package dev.hubcap.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.cli.pipeline.CommandException;
import dev.hubcap.databases.NodeAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TargetUrlTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PGUSER", "eve", "PGPASSWORD", "outside");

  @Test
  void takesTheLoginOutOfEitherForm() {
    NodeAddress expected =
        new NodeAddress(
            "db:6000/shop", "jdbc:postgresql://db:6000/shop?sslmode=require", "ann", "a+b@c/d");

    assertThat(
            TargetUrl.parse("postgres://ann:a+b@c%2Fd@db:6000/shop?sslmode=require", ENVIRONMENT))
        .isEqualTo(expected);
    assertThat(
            TargetUrl.parse(
                "jdbc:postgresql://db:6000/shop?user=ann&password=a%2Bb@c/d&sslmode=require",
                ENVIRONMENT))
        .isEqualTo(expected);
  }

  @Test
  void fallsBackOnTheEnvironment() {
    assertThat(TargetUrl.parse("postgresql://[::1]/my%20shop", ENVIRONMENT))
        .isEqualTo(
            new NodeAddress(
                "[::1]:5432/my shop", "jdbc:postgresql://[::1]:5432/my+shop", "eve", "outside"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://ann:secret@db/shop",
        "postgres://ann:secret@db",
        "postgres://ann:12/secret@db/shop",
        "postgres://ann:secret%zz@db/shop",
        "postgres://ann:secret@db:99999/shop",
        "jdbc:postgresql://db/shop?password=a&secret",
        "host=db password=secret"
      })
  void refusesWithoutQuoting(String url) {
    assertThatThrownBy(() -> TargetUrl.parse(url, ENVIRONMENT))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("expected postgresql://")
        .hasMessageNotContaining("secret");
  }
}
