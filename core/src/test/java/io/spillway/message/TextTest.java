package io.spillway.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
  @Test
  void anyStringComesBackExactlyAndOrdinaryOnesAreUtf8() {
    RandomMessages random = new RandomMessages(new Random(1));
    for (int i = 0; i < 20_000; i++) {
      String text = random.text();
      byte[] bytes = Text.encode(text);
      assertThat(Text.decode(bytes, 0, bytes.length)).isEqualTo(text);
      assertThat(Text.isWellFormed(bytes, 0, bytes.length)).isTrue();
      if (UTF_8.newEncoder().canEncode(text)) {
        assertThat(bytes).isEqualTo(text.getBytes(UTF_8));
      }
    }
  }

  @Test
  void decodingKeepsToItsRange() {
    byte[] bytes = Text.encode("\uD800a\uDC00b\uD800");
    assertThat(Text.decode(bytes, 3, 5)).isEqualTo("a\uDC00b");
    assertThat(Text.decode(bytes, 3, 3)).doesNotContain("\uDC00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"80", "c080", "e08080", "eda0", "eda080edb080", "f4908080", "ff", "61c3"})
  void bytesThatEncodeNeverWritesAreNotWellFormed(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    assertThat(Text.isWellFormed(bytes, 0, bytes.length)).isFalse();
  }

  @Test
  void wellFormedMeansThatDecodingLosesNothing() {
    Random random = new Random(2);
    byte[] alphabet = HexFormat.of().parseHex("00618090a0b0bfc2e0edefbdf0f4");
    for (int i = 0; i < 100_000; i++) {
      byte[] bytes = new byte[random.nextInt(7)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = alphabet[random.nextInt(alphabet.length)];
      }
      byte[] again = Text.encode(Text.decode(bytes, 0, bytes.length));
      assertThat(Text.isWellFormed(bytes, 0, bytes.length)).isEqualTo(Arrays.equals(bytes, again));
    }
  }
}
