package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboundBufferTest {
  private final byte[] sent = new byte[1 << 20];
  private boolean mayTimeOut;

  @ParameterizedTest
  @ValueSource(ints = {3, 300, 100_000})
  void bytesComeWholeAndInOrderHoweverTheyArriveAndAreTaken(int packetBytes) throws IOException {
    var random = new SplittableRandom(packetBytes);
    random.nextBytes(sent);
    var in = new InboundBuffer(inPackets(random, packetBytes));

    for (int at = 0; at < sent.length; ) {
      mayTimeOut = random.nextBoolean();
      int most = mayTimeOut || random.nextInt(20) > 0 ? 300 : 100_000;
      byte[] taken = new byte[Math.min(sent.length - at, random.nextInt(most))];
      try {
        if (mayTimeOut) {
          in.await(taken.length).get(taken);
        } else {
          in.readFully(taken, 0, taken.length);
        }
      } catch (SocketTimeoutException e) {
        continue;
      }
      assertThat(taken).isEqualTo(Arrays.copyOfRange(sent, at, at + taken.length));
      at += taken.length;
    }

    mayTimeOut = false;
    assertThatThrownBy(() -> in.await(1)).isInstanceOf(EOFException.class);
  }

  private FilterInputStream inPackets(SplittableRandom random, int packetBytes) {
    return new FilterInputStream(new ByteArrayInputStream(sent)) {
      @Override
      public int read(byte[] into, int offset, int most) throws IOException {
        if (mayTimeOut && random.nextInt(10) == 0) {
          throw new SocketTimeoutException();
        }
        return super.read(into, offset, Math.min(most, 1 + random.nextInt(packetBytes)));
      }
    };
  }
}
