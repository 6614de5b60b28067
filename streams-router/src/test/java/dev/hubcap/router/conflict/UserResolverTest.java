package dev.hubcap.router.conflict;

import static dev.hubcap.router.conflict.Samples.ITEMS;
import static dev.hubcap.router.conflict.Samples.conflict;
import static dev.hubcap.router.conflict.Samples.everywhere;
import static dev.hubcap.router.conflict.Samples.resolution;
import static dev.hubcap.router.conflict.Samples.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.hubcap.api.ConflictResolver;
import dev.hubcap.api.ConflictResolver.Clash;
import dev.hubcap.api.ConflictResolver.Version;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class UserResolverTest {
  private static final Conflict UPDATES =
      conflict("1 a b 0", "1 X b 1", "1 Y Z 5", "s1@3", everywhere("s2@2"));
  private static final ConflictResolver THROWS =
      clash -> {
        throw new ArithmeticException("a row's value");
      };

  private static ConfiguredRules rules(ConflictResolver resolver) {
    return new ConfiguredRules(
        List.of(
            new Rule.Additive(ITEMS, List.of("n")),
            new Rule.Table(ITEMS, new Policy.Resolver("my.Own", Path.of("my.jar")), false)),
        named -> resolver);
  }

  private static ConflictResolver editing(Consumer<Map<String, String>> edit) {
    return clash -> {
      Map<String, String> row = new HashMap<>(clash.merged().orElseThrow());
      edit.accept(row);
      return Optional.of(row);
    };
  }

  private static Optional<Map<String, String>> row(String a, String b, String n) {
    return Optional.of(Map.of("id", "1", "a", a, "b", b, "n", n));
  }

  @Test
  void itSeesBothVersionsAndCannotLoseAnIncrement() {
    List<Clash> seen = new ArrayList<>();
    ConflictResolver keepsExisting =
        clash -> {
          seen.add(clash);
          return clash.existing().row();
        };
    assertThat(rules(keepsExisting).resolve(UPDATES))
        .isEqualTo(resolution("1 Y Z 6", "additive,my.Own"));
    assertThat(seen)
        .containsExactly(
            new Clash(
                "public",
                "items",
                Map.of("id", "1"),
                Set.of("a"),
                row("a", "b", "0"),
                new Version(row("X", "b", "1"), "s1", Instant.EPOCH.plusNanos(3_000)),
                new Version(row("Y", "Z", "5"), "s2", Instant.EPOCH.plusNanos(2_000)),
                row("X", "Z", "6")));
  }

  @Test
  void itMayDeleteSetNullOrUndoADelete() {
    assertThat(rules(clash -> Optional.empty()).resolve(UPDATES))
        .isEqualTo(resolution("-", "my.Own"));
    assertThat(rules(editing(row -> row.put("b", null))).resolve(UPDATES))
        .isEqualTo(resolution("1 X ~ 6", "additive,my.Own"));
    assertThat(
            rules(clash -> clash.existing().row())
                .resolve(conflict("1 a b 0", "-", "1 Y b 0", "s1@3", everywhere("s2@2"))))
        .isEqualTo(resolution("1 Y b 0", "my.Own"));
  }

  @Test
  void itIsNotAskedWithoutARivalOrAClash() {
    ConfiguredRules rules = rules(THROWS);
    Map<Integer, Write> onB = Map.of(2, write("hub@9"));
    assertThat(rules.resolve(conflict("1 a b 0", "1 X b 0", "1 Y Z 0", "s1@1", onB)))
        .isEqualTo(resolution("1 X Z 0", "later"));
    assertThat(rules.resolve(conflict("1 a b 0", "1 X b 0", "1 a Z 0", "s1@1", onB)))
        .isEqualTo(resolution("1 X Z 0", "merge"));
    assertThat(rules.resolve(conflict("-", "1 X b 0", "1 a Z 0", "s1@1", Map.of())))
        .isEqualTo(resolution("1 X b 0", "later"));
    assertThat(rules.resolve(conflict("1 a b 0", "-", "-", "s1@1", everywhere("s2@2"))))
        .isEqualTo(resolution("-", "latest"));
  }

  @Test
  void nonsenseStopsTheRouterWithAdvice() {
    Map.of(
            "threw java.lang.ArithmeticException", THROWS,
            "returned null in place of an Optional", (ConflictResolver) clash -> null,
            "returned the unknown column c", editing(row -> row.put("c", "1")),
            "left out column b", editing(row -> row.remove("b")),
            "gave column a a value that is not text", editing(row -> row.put("a", "\0")),
            "changed the row's key", editing(row -> row.put("id", "2")))
        .forEach(
            (what, resolver) ->
                assertThatIllegalStateException()
                    .isThrownBy(() -> rules(resolver).resolve(UPDATES))
                    .withMessageStartingWith(
                        "The resolver my.Own " + what + " for table public.items. Mend it"));
  }
}
