package dev.hubcap.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequencesTest {
  @Test
  void readsBothKeys(@TempDir Path directory) {
    String text = SampleFile.MINIMAL + "sequences: { max-nodes: 8, exclude: [public.receipt_no] }";

    assertThat(new SampleFile(directory).read(text).sequences())
        .isEqualTo(new SequenceSettings(8, List.of("public.receipt_no")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "-4", "16002", "8.0", "many", "99999999999"})
  void refusesAnImpossibleNumberOfNodes(String count, @TempDir Path directory) {
    assertThat(
            new SampleFile(directory)
                .problems(SampleFile.MINIMAL + "sequences:\n  max-nodes: " + count))
        .isEqualTo("6: sequences.max-nodes: expected a whole number from 2 to 16001");
  }
}
