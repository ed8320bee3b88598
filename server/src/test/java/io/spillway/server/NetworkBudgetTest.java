package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerUrl;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.remote.RemoteConnector;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bodies on their way, and what clients keep open, are under a budget at both ends. */
@Tag("slow")
class NetworkBudgetTest extends RemoteFixture {
  private Spillway smallServer() throws IOException {
    return closeLater(
        new Spillway(
            directory,
            List.of(
                "-Xmx96m",
                "-XX:+UseG1GC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError"),
            "",
            "start",
            "--data",
            "data",
            "--port",
            0,
            "--send-timeout",
            "1m"));
  }

  /** Gives each queue large messages, and then so many tiny ones that the mean size is small. */
  private static void fillUnevenly(Session session, int queues, int large) throws JMSException {
    String text = "x".repeat(8_000_000);
    for (int queue = 0; queue < queues; queue++) {
      for (int i = 0; i < large; i++) {
        send(session, "q" + queue, text);
        session.commit();
      }
      send(session, "q" + queue, numbers(0, 1000 * large).toArray(String[]::new));
      session.commit();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 16, false", "16, 1, true"})
  void largeMessagesAmongTinyOnesAreReadOnlyWhenThereIsRoom(int queues, int large, boolean browse)
      throws Exception {
    Spillway server = smallServer();
    fillUnevenly(connect(server.url()).createSession(Session.SESSION_TRANSACTED), queues, large);
    var together = new CyclicBarrier(16);
    List<Future<Integer>> lengths = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      Session session = connect(server.url()).createSession();
      String queue = "q" + i % queues;
      lengths.add(
          inAnotherThread(
              () -> {
                together.await();
                return (browse ? firstBrowsed(session, queue) : take(consumer(session, queue)))
                    .length();
              }));
    }
    for (Future<Integer> length : lengths) {
      assertThat(length).succeedsWithin(Duration.ofMinutes(2)).isEqualTo(8_000_000);
    }
    assertThat(server.err()).doesNotContain("WARN", "ERROR");
  }

  private static String firstBrowsed(Session session, String queue) throws JMSException {
    Object first = session.createBrowser(session.createQueue(queue)).getEnumeration().nextElement();
    return ((Message) first).getBody(String.class);
  }

  @Test
  void aPrefetchedMessageThatIsReturnedUnreadStaysChargedUntilItHasLeft() throws Exception {
    Spillway server = smallServer();
    Session session = connect(server.url()).createSession();
    send(session, "q", "x".repeat(8_000_000));
    RawClient client = closeLater(new RawClient(server.port())).logIn();
    client.openSession(1);
    var spec = ConsumerSpec.of(Address.queue("q"), null, false);
    client.call(new FrameWriter(Op.OPEN_CONSUMER, 1).putInt(2).putSpec(spec));
    var burst = new ByteArrayOutputStream();
    for (int i = 0; i < 30; i++) {
      burst.write(
          RawClient.bytesOf(
              new FrameWriter(Op.FETCH, 1)
                  .putInt(2)
                  .putChoice(PrefetchConsumer.Want.WAITING)
                  .putInt(1)));
      burst.write(RawClient.bytesOf(new FrameWriter(Op.RETURN, 1).putInt(2)));
    }
    burst.write(RawClient.bytesOf(new FrameWriter(Op.SYNC, 1).request(7)));
    client.write(burst.toByteArray());
    int copies = 0;
    for (Op op = client.read().op(); op != Op.REPLY; op = client.read().op()) {
      copies += op == Op.MESSAGE ? 1 : 0;
    }
    assertThat(copies).isBetween(1, 5);
  }

  @Test
  void aClientThatLeaksSelectorsIsRefusedAndLeavesRoomForOthers() throws Exception {
    Spillway server = smallServer();
    Session leaking = connect(server.url()).createSession();
    String selector = "a=1 OR ".repeat(2000) + "a=2";
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 2000; i++) {
                leaking.createConsumer(leaking.createQueue("q"), selector);
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("an eighth of -Xmx");
    Session other = connect(server.url()).createSession();
    send(other, "q", "served");
    assertThat(take(consumer(other, "q"))).isEqualTo("served");
    leaking.close();
    for (int i = 0; i < 100; i++) {
      other.createConsumer(other.createQueue("q"), selector).close();
    }
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 10_000; i++) {
                other.createTemporaryTopic();
              }
            })
        .hasMessageContaining("an eighth of -Xmx");
  }

  @Test
  void manyConsumersTogetherFetchNoMoreThanTheirJvmCanHold() throws Exception {
    start("networkMemory=2GB");
    ClientProcess.run(directory, 0, "fan out", listener.url(), "30");
  }

  @Test
  void aFailoverSessionFreesAnsweredSendsBehindAStreamedOne() {
    start("");
    var connector = new RemoteConnector(BrokerUrl.parse("failover:(" + listener.url() + ")"));
    BrokerLink link = closeLater(connector.connect(null, null, failure -> {}));
    SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
    sendWatched(session, 10);
    List<WeakReference<byte[]>> large =
        List.of(sendWatched(session, 100_000), sendWatched(session, 100_000));
    eventually()
        .atMost(Duration.ofSeconds(20))
        .until(
            () -> {
              System.gc();
              return large.stream().allMatch(bytes -> bytes.refersTo(null));
            });
  }

  private static WeakReference<byte[]> sendWatched(SessionLink session, int bytes) {
    Address queue = Address.queue("q");
    EncodedMessage message =
        new MessageBuilder(queue).persistent(false).correlationIdBytes(new byte[bytes]).build();
    session.send(queue, message).await();
    return new WeakReference<>(message.bytes());
  }
}
