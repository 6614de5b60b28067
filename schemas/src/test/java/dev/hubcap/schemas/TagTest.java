package dev.hubcap.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagTest {
  @ParameterizedTest
  @CsvSource({
    "0, 01",
    "1, 02",
    "7, 80",
    "8, 0100",
    "63, 8000000000000000",
    "64, 010000000000000000"
  })
  void aBitIsSpeltBigEndianWithoutASign(int bit, String hex) {
    assertThat(Tag.ofBit(bit).hex()).isEqualTo(hex);
    assertThat(Tag.ofBytes(HexFormat.of().parseHex(hex))).isEqualTo(Tag.ofBit(bit));
  }

  @Test
  void leadingZerosDoNotCount() {
    assertThat(Tag.ofBytes(new byte[] {0, 0, 1})).isEqualTo(Tag.ofBit(0));
    assertThat(Tag.ofBytes(new byte[] {0, 0}).hex()).isEqualTo("00");
  }

  @Test
  void aTagHasAtMostTwoThousandBytes() {
    assertThat(Tag.ofBit(15_999).bytes()).hasSize(2000);
    assertThatThrownBy(() -> Tag.ofBit(16_000)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> new Tag(BigInteger.valueOf(-1)))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
