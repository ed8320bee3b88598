package io.spillway.protocol.stomp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.spillway.protocol.stomp.StompFuzzer.Seen;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded properties of the codec, and the fuzz target's corpus without a fuzzer. */
class CodecTest {
  private static final int[] CHARACTERS = "abcnr :\\\n\ré😀".codePoints().toArray();

  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource(names = {"V1_1", "V1_2"})
  void whatIsWrittenIsReadBackHoweverItIsSplitOrWrapped(Version version) {
    for (int round = 0; round < 100; round++) {
      Map<String, String> headers = new LinkedHashMap<>();
      for (int left = random.nextInt(5); left > 0; left--) {
        headers.put("h" + randomText(), randomText());
      }
      byte[] body = new byte[random.nextInt(round % 10 == 0 ? StompFuzzer.MAX_BODY_BYTES : 20)];
      random.nextBytes(body);
      String text = new String(body, ISO_8859_1);
      if (text.contains("\0") || random.nextBoolean()) {
        headers.put("content-length", Integer.toString(body.length));
      }
      String head =
          ISO_8859_1.decode(ServerFrame.answer("SEND", headers, version).head()).toString();
      byte[] input =
          ("STOMP\naccept-version:" + version.number() + "\n\n\0\r\n\n" + head + text + "\0")
              .getBytes(ISO_8859_1);
      var expected = new Seen(Command.SEND, headers, text);
      assertThat(StompFuzzer.decode(input, false, 1 + random.nextInt(40), true).get(1))
          .isEqualTo(expected);
      assertThat(StompFuzzer.decode(wrapped(input), true, 1 + random.nextInt(40), true).get(1))
          .isEqualTo(expected);
    }
  }

  private String randomText() {
    var text = new StringBuilder();
    random
        .ints(random.nextInt(8), 0, CHARACTERS.length)
        .forEach(index -> text.appendCodePoint(CHARACTERS[index]));
    return text.toString();
  }

  /** Has Netty's encoder cut bytes into a WebSocket's frames, with pings between. */
  private byte[] wrapped(byte[] bytes) {
    var client = new EmbeddedChannel(new WebSocket13FrameEncoder(true));
    for (ByteBuf rest = Unpooled.wrappedBuffer(bytes); rest.isReadable(); ) {
      ByteBuf piece = rest.readRetainedSlice(Math.min(rest.readableBytes(), random.nextInt(300)));
      client.writeOutbound(
          new BinaryWebSocketFrame(piece),
          new PingWebSocketFrame(Unpooled.buffer().writeZero(random.nextInt(3))));
    }
    ByteBuf all = Unpooled.buffer();
    client.outboundMessages().forEach(frame -> all.writeBytes((ByteBuf) frame));
    client.finishAndReleaseAll();
    return ByteBufUtil.getBytes(all);
  }

  @Test
  void version10HasNoEscapesAndTrimsItsValues() {
    byte[] input = "CONNECT\n\n\0ACK\npath: C:\\new\\car \n\n\0".getBytes(UTF_8);
    assertThat(StompFuzzer.decode(input, false, 3, false).get(1))
        .isEqualTo(new Seen(Command.ACK, Map.of("path", "C:\\new\\car"), ""));
  }

  @Test
  void aConversationIsTakenAndItsMutationsAreTakenOrClearlyRefused() throws IOException {
    byte[] plain = Files.readAllBytes(Path.of("src/test/corpus/Stomp/conversation"));
    byte[] wrapped = Files.readAllBytes(Path.of("src/test/corpus/Stomp/websocket"));
    assertThat(StompFuzzer.decode(plain, false, 5, true))
        .hasSize(10)
        .hasOnlyElementsOfType(Seen.class)
        .isEqualTo(StompFuzzer.decode(wrapped, true, 5, true));
    for (int i = 0; i < 200; i++) {
      byte[] input = (i % 2 == 0 ? plain : wrapped).clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        input[random.nextInt(input.length)] = (byte) random.nextInt();
      }
      assertThatCode(() -> StompFuzzer.fuzzerTestOneInput(input))
          .as("mutation %d", i)
          .doesNotThrowAnyException();
    }
  }
}
