package io.spillway.protocol.openwire.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.spillway.message.Text;
import io.spillway.wire.ProtocolViolationException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModifiedUtf8Test {
  private static final String UNITS =
      "aaaaaaaa\u0000\u007f\u0080\u07ff\u0800\uffff\ud83d\ud83d\ude00\ude00";

  private static byte[] bytesOf(ByteBuffer buffer) {
    return Arrays.copyOfRange(buffer.array(), buffer.position(), buffer.limit());
  }

  @Test
  void everyStringConvertsAsTheJdkWritesIt() throws IOException {
    var random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      var units = new StringBuilder();
      random
          .ints(random.nextInt(40), 0, UNITS.length())
          .forEach(i -> units.append(UNITS.charAt(i)));
      String text = "x".repeat(random.nextInt(20)) + units;
      ByteBuf written = Unpooled.buffer();
      new DataOutputStream(new ByteBufOutputStream(written)).writeUTF(text);
      byte[] wire = ByteBufUtil.getBytes(written.skipBytes(Short.BYTES));
      byte[] stored = Text.encode(text);

      assertThat(bytesOf(ModifiedUtf8.encode(text))).isEqualTo(wire);
      assertThat(bytesOf(ModifiedUtf8.toStored(wire, 0, wire.length))).isEqualTo(stored);
      assertThat(ModifiedUtf8.decode(stored, 0, stored.length)).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"80", "c3", "e282", "c328", "f8808080", "f0808080", "f4900000", "f7bfbfbf"})
  void otherBytesAreRefused(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);

    assertThatThrownBy(() -> ModifiedUtf8.toStored(bytes, 0, bytes.length))
        .isInstanceOf(ProtocolViolationException.class);
  }
}
