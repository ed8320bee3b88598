package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.link.BranchId;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A listener on a loopback port for each test, its log, and short ways to use it. */
abstract class RemoteFixture {
  static final long PATIENCE_MILLIS = 120_000;

  @TempDir Path directory;
  BrokerListener listener;
  final String brokerName = "test-" + UUID.randomUUID();
  private final Deque<AutoCloseable> toClose = new ConcurrentLinkedDeque<>();
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final PrintStream realErr = System.err;

  @BeforeEach
  final void captureTheLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  final void closeAll() throws Exception {
    try {
      while (!toClose.isEmpty()) {
        toClose.pop().close();
      }
    } finally {
      System.setErr(realErr);
    }
    assertThat(log()).doesNotContain("ERROR");
  }

  final String log() {
    return log.toString(UTF_8);
  }

  /** Checks that an error has been logged, and lets it pass. */
  final void expectError(String text) {
    assertThat(log().lines().filter(line -> line.contains("ERROR")))
        .isNotEmpty()
        .allMatch(line -> line.contains(text));
    log.reset();
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    toClose.push(resource);
    return resource;
  }

  final void start(String settings) {
    listener =
        closeLater(
            BrokerListener.start(
                "vm://"
                    + brokerName
                    + "?port=0&journalFileSize=1MB&dataDir="
                    + directory.resolve("data")
                    + "&"
                    + settings));
  }

  /** Returns an admin that reaches the broker without the network. */
  final BrokerAdmin admin() {
    return closeLater(
        closeLater(new SpillwayConnectionFactory("vm://" + brokerName)).createAdmin());
  }

  /** Returns a started connection. */
  final Connection connect(String url) throws JMSException {
    Connection connection =
        closeLater(closeLater(new SpillwayConnectionFactory(url)).createConnection());
    connection.start();
    return connection;
  }

  final Session session(int mode) throws JMSException {
    return connect(listener.url()).createSession(mode);
  }

  final Session session() throws JMSException {
    return session(Session.AUTO_ACKNOWLEDGE);
  }

  static MessageConsumer consumer(Session session, String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }

  static void send(Session session, String queue, String... texts) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    for (String text : texts) {
      producer.send(session.createTextMessage(text));
    }
  }

  static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(Integer::toString).toList();
  }

  final void fill(String queue, int count) throws JMSException {
    try (Session session = session(Session.SESSION_TRANSACTED)) {
      send(session, queue, numbers(0, count).toArray(String[]::new));
      session.commit();
    }
  }

  static String take(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("a message").isNotNull();
    return message.getBody(String.class);
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      texts.add(next.getBody(String.class));
    }
    return texts;
  }

  final List<String> drain(String queue) throws JMSException {
    try (Session session = session()) {
      return drain(consumer(session, queue));
    }
  }

  static org.awaitility.core.ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMillis(PATIENCE_MILLIS));
  }

  static <T> Future<T> inAnotherThread(Callable<T> work) {
    var task = new FutureTask<>(work);
    var thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  static Xid xid(int number) {
    return new BranchId(1, new byte[] {(byte) number}, new byte[] {1});
  }

  static void assertXaCode(int code, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(XAException.class, e -> assertThat(e.errorCode).isEqualTo(code));
  }
}
