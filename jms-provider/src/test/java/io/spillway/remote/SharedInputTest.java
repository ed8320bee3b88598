package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test's one thread plays the reader thread and a caller in turn. */
class SharedInputTest {
  private static final byte[] REPLY = bytesOf(new FrameWriter(Op.REPLY, 1).request(7));

  private final List<Frame> read = new ArrayList<>();
  private Socket client;
  private Socket broker;
  private InboundBuffer in;
  private SharedInput input;
  private boolean awaitsReply;

  @BeforeEach
  void connect() throws IOException {
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      client = new Socket(server.getInetAddress(), server.getLocalPort());
      broker = server.accept();
    }
    broker.setTcpNoDelay(true);
    in = new InboundBuffer(client.getInputStream());
    input = new SharedInput(client, in, () -> awaitsReply);
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    broker.close();
  }

  @Test
  void aCallerReadsCreditAndItsReplyWhileTheReaderStandsAside() throws IOException {
    input.offer();
    arrive(bytesOf(new FrameWriter(Op.CREDIT, 1).putInt(5).putLong(0)));
    arrive(REPLY);

    call();

    assertThat(read).extracting(Frame::op).containsExactly(Op.CREDIT, Op.REPLY);
    assertThat(input.reclaim()).as("the reader comes back once calls pause").isTrue();
  }

  @Test
  void theReaderStaysWhileAReplyIsAwaited() throws IOException {
    awaitsReply = true;
    input.offer();
    arrive(REPLY);

    call();

    assertThat(input.reclaim()).isFalse();
    assertLeftUnread(REPLY);
  }

  @Test
  void theReaderStaysWhileAConsumerIsOpen() throws IOException {
    input.subscribe();
    input.offer();
    assertThat(input.reclaim()).isFalse();

    input.unsubscribe();
    input.offer();
    assertThat(input.reclaim()).isTrue();
  }

  @Test
  void anyOtherFrameIsLeftForTheReader() throws IOException {
    byte[] ping = bytesOf(new FrameWriter(Op.PING, 0));
    input.offer();
    arrive(ping);
    arrive(REPLY);

    call();

    assertLeftUnread(ping);
    assertLeftUnread(REPLY);
  }

  @Test
  void aReplyThatIsLateFromAnyByteOnIsLeftWholeForTheReader() throws IOException {
    for (int arrived = 0; arrived < REPLY.length; arrived++) {
      input.offer();
      arrive(Arrays.copyOf(REPLY, arrived));

      call();

      arrive(Arrays.copyOfRange(REPLY, arrived, REPLY.length));
      assertThat(input.reclaim()).isTrue();
      assertLeftUnread(REPLY);
    }
  }

  @Test
  void anInterruptedCallerLeavesTheReadingToTheReader() throws IOException {
    input.offer();
    arrive(REPLY);

    Thread.currentThread().interrupt();
    call();

    assertThat(Thread.interrupted()).isTrue();
    assertLeftUnread(REPLY);
  }

  private void arrive(byte[] bytes) throws IOException {
    broker.getOutputStream().write(bytes);
  }

  private void call() throws IOException {
    awaitsReply = true;
    input.readUntil(
        () -> !awaitsReply,
        frame -> {
          read.add(frame);
          awaitsReply = frame.op() != Op.REPLY;
        });
    awaitsReply = false;
  }

  private void assertLeftUnread(byte[] frame) throws IOException {
    client.setSoTimeout(0);
    assertThat(read).isEmpty();
    byte[] unread = new byte[frame.length];
    in.readFully(unread, 0, unread.length);
    assertThat(unread).isEqualTo(frame);
  }

  private static byte[] bytesOf(FrameWriter frame) {
    return Arrays.copyOf(frame.head(), frame.headLength());
  }
}
