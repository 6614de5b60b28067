package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.cli.pipeline.Endpoints;
import dev.hubcap.schemas.registry.RegistryAccess;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistrySettingsTest {
  @TempDir Path directory;

  @Test
  void stagesTryRunFirstAndThenTheOtherInstancesWithTheToken() {
    Deployment deployment =
        read(
            """
            http: { listen: "0.0.0.0:9000", advertise: "host0:9001", token: "a/b@c" }
            registry: { secret-file: ./key, instances: ["http://host1:8081"], clean-up: 2d }
            """);
    RegistryAccess access = Endpoints.registry(deployment);

    assertThat(access).hasToString("http://127.0.0.1:9000, http://host1:8081");
    assertThat(access.addresses()).extracting(URI::getUserInfo).containsOnly("hubcap:a/b@c");
    HttpAccess http = deployment.httpAccess();
    assertThat(Endpoints.advertised(deployment.http(), http.advertised(), http))
        .hasToString("http://host0:9001");
    assertThat(deployment.registry().secretFile()).isEqualTo(directory.resolve("key"));
    assertThat(deployment.registry().cleanUpEvery()).isEqualTo(Duration.ofDays(2));
    assertThat(deployment.toString()).doesNotContain("a/b@c");
    assertThat(read("registry: { clean-up: off }").registry().cleanUpEvery()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ url: ['http://a/apis/v6', 'https://b'], user: u, password: 'hunter 2,@/' }",
        "{ url: 'http://a/apis/v6, https://b', user: u, password: 'hunter 2,@/' }",
        "{ url: 'http://u:hunter%202%2C%40%2F@a/apis/v6,https://u:hunter%202%2C%40%2F@b' }"
      })
  void aRegistryOfYourOwnHasAddressesAndCredentials(String value) {
    Deployment deployment = read("registry: " + value);
    RegistryAccess access = Endpoints.registry(deployment);

    assertThat(access).hasToString("http://a/apis/v6, https://b");
    assertThat(access.addresses()).extracting(URI::getUserInfo).containsOnly("u:hunter 2,@/");
    assertThat(deployment.registry().cleanUpEvery()).isNull();
    assertThat(deployment.toString()).doesNotContain("hunter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          registry: { url: 'http://a', secret-file: k }      | registry.secret-file: this is for Hubcap's own
          registry: { url: 'a:8081' }                        | registry.url: expected http[s]://
          registry: { url: 'http://u:hunter/2@a' }           | registry.url: expected http[s]://
          registry: { url: 'http://u:hunter 2@a' }           | registry.url: expected http[s]://
          registry: { url: [] }                              | registry.url: expected at least one
          registry: { url: 'http://a', password: hunter }    | registry.user: missing
          registry: { url: 'http://u:hunter@a', user: u, password: p } | keep one of the two
          registry: { url: 'http://a', ca-file: none.pem }   | registry.ca-file: cannot read
          registry: { url: 'http://a', ca-file: hubcap.yaml } | registry.ca-file: expected only certificates
          registry: { password: hunter }                     | registry.password: this is for a registry of your own
          registry: { instances: 'http://a' }                | registry.secret-file: missing
          registry: { secret-file: k, instances: 'http://u:hunter@a' } | leave the credentials out
          registry: { clean-up: 0d }                         | registry.clean-up: expected more than zero
          http: { listen: 'host0:1' }                        | http.listen: an address other than loopback needs a token
          http: { token: 'hunter 2' }                        | http.token: expected ASCII without spaces
          http: { token: '' }                                | http.token: expected ASCII without spaces
          http: { advertise: '0.0.0.0:1' }                   | http.advertise: expected a host that others can reach
          http: { tls: { key-file: k } }                     | http.tls.cert-file: missing
          """)
  void refusesWhatIsWrongWithoutQuotingASecret(String yaml, String problem) {
    assertThat(new SampleFile(directory).problems(SampleFile.MINIMAL + yaml))
        .contains(problem)
        .doesNotContain("hunter");
  }

  private Deployment read(String yaml) {
    return new SampleFile(directory).read(SampleFile.MINIMAL + yaml);
  }
}
