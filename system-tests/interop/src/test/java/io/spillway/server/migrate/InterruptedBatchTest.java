package io.spillway.server.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.interop.Peer;
import io.spillway.junit.TestBroker;
import io.spillway.junit.WithBroker;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a run exactly between its two commits, which a kill hits only by luck. */
@Tag("slow")
@WithBroker("duplicateIdWindow=0")
class InterruptedBatchTest {
  private static final QueueMover.Options OPTIONS =
      new QueueMover.Options(null, 10, Duration.ofSeconds(1), new MessageCopier(false));

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void aBatchThatOnlyTheTargetCommittedIsNotCopiedAgain(Peer.Kind kind, TestBroker target)
      throws Exception {
    try (Peer peer = Peer.start(kind, directory)) {
      fill(peer, 35);

      assertThatThrownBy(() -> run(peer, 35, target, 2, false)).hasMessage("stopped");
      assertThat(target.browse("orders")).hasSize(20);
      assertThatThrownBy(() -> run(peer, 25, target, 1, false)).hasMessage("stopped");
      target.restart();
      assertThat(run(peer, 25, target, 0, false))
          .contains("moved 15; 10 already moved by an earlier run.");
      assertThat(target.browse(InDoubtLog.QUEUE)).isEmpty();
      assertInOrder(target, 35);

      // Its entry stays if the source did commit, and must not swallow messages that look alike.
      fill(peer, 10);
      assertThatThrownBy(() -> run(peer, 10, target, 1, true)).hasMessage("stopped");
      fill(peer, 10);
      assertThat(run(peer, 10, target, 0, false)).contains("moved 10.");
      assertThat(target.browse("orders")).hasSize(55);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDryRunSeesADeepQueueToItsEnd(Peer.Kind kind) throws Exception {
    try (Peer peer = Peer.start(kind, directory);
        Connection connection = peer.connect("")) {
      fill(peer, 5_000);
      var output = new StringWriter();
      Session session = connection.createSession(Session.SESSION_TRANSACTED);

      new QueueMover(
              session,
              session.createQueue("orders"),
              OPTIONS,
              new MigrationReport("orders", new PrintWriter(output)))
          .dryRun();

      assertThat(output.toString()).contains("would move 5,000.");
    }
  }

  private static void fill(Peer peer, int count) throws JMSException {
    try (Connection connection = peer.connect("")) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue("orders"));
      producer.setDisableMessageID(true);
      producer.setDisableMessageTimestamp(true);
      for (int i = 0; i < count; i++) {
        producer.send(session.createTextMessage("order " + i));
      }
      session.commit();
    }
  }

  private static String run(
      Peer peer, int waiting, TestBroker target, int stopAtCommit, boolean itHappens)
      throws Exception {
    var output = new StringWriter();
    try (Connection from = peer.connect("");
        Connection to = target.connectionFactory().createConnection()) {
      to.start();
      Session real = from.createSession(Session.SESSION_TRANSACTED);
      var commits = new AtomicInteger();
      var stopping =
          (Session)
              Proxy.newProxyInstance(
                  Session.class.getClassLoader(),
                  new Class<?>[] {Session.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("commit")
                        && commits.incrementAndGet() == stopAtCommit) {
                      if (itHappens) {
                        real.commit();
                      }
                      throw new JMSException("stopped");
                    }
                    Object result = method.invoke(real, arguments);
                    return result instanceof MessageConsumer consumer
                        ? patient(consumer, waiting)
                        : result;
                  });
      new QueueMover(
              stopping,
              real.createQueue("orders"),
              OPTIONS,
              new MigrationReport("orders", new PrintWriter(output)))
          .moveTo(to.createSession(Session.SESSION_TRANSACTED), "orders");
    }
    return output.toString();
  }

  /** Waits for each message that is known to be there, so that a slow peer cuts no batch short. */
  private static MessageConsumer patient(MessageConsumer real, int waiting) {
    var left = new AtomicInteger(waiting);
    return (MessageConsumer)
        Proxy.newProxyInstance(
            MessageConsumer.class.getClassLoader(),
            new Class<?>[] {MessageConsumer.class},
            (proxy, method, arguments) ->
                method.getName().equals("receive") && left.getAndDecrement() > 0
                    ? real.receive(120_000)
                    : method.invoke(real, arguments));
  }

  private static void assertInOrder(TestBroker target, int count) {
    assertThat(target.browse("orders"))
        .extracting(message -> message.getBody(String.class))
        .isEqualTo(IntStream.range(0, count).mapToObj(i -> "order " + i).toList());
  }
}
