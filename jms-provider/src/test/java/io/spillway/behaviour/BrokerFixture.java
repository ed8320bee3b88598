package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.platform.Platform;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.testing.TestBroker;
import io.spillway.testing.TestClock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A broker for each test, and short ways to use it. Messages are numbered by a property. */
abstract class BrokerFixture {
  static final String NUMBER = "n";
  static final long PATIENCE_MILLIS = 120_000;

  /** Small files make every test cross from one to the next. */
  private static final String SMALL_FILES = "journalFileSize=256KB&spillFileSize=64KB";

  final TestClock clock = new TestClock();
  final ProbedDisk disk = new ProbedDisk();
  final Background background = new Background(clock);

  @TempDir Path directory;
  TestBroker broker;

  private final List<Thread> threads = new ArrayList<>();

  /** Prepares a message before it is sent. */
  interface Setup {
    void apply(Message message, int number) throws JMSException;
  }

  /** Work that another thread is doing. */
  record Task<T>(Thread thread, FutureTask<T> future) {
    T result() throws Exception {
      try {
        return future.get(2, TimeUnit.MINUTES);
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Exception cause ? cause : e;
      }
    }

    Task<T> onceWaiting() {
      eventually()
          .until(
              () ->
                  thread.getState() == Thread.State.TIMED_WAITING
                      || thread.getState() == Thread.State.WAITING);
      return this;
    }
  }

  /** Starts a broker whose clock and background work the test drives. */
  void start(String options) {
    start(new Platform(disk, clock, background), options);
  }

  /** Starts a broker with the real clock and its own threads. */
  void startLive(String options) {
    start(new Platform(disk, InstantSource.system(), Platform.system().scheduler()), options);
  }

  private void start(Platform platform, String options) {
    broker =
        new TestBroker(platform, directory, SMALL_FILES + (options.isEmpty() ? "" : "&" + options));
  }

  @AfterEach
  void stop() throws InterruptedException {
    if (broker != null) {
      broker.close();
    }
    for (Thread thread : threads) {
      thread.interrupt();
      thread.join(PATIENCE_MILLIS);
    }
  }

  /** Lets time pass, and does the background work that falls due. */
  void pass(long millis) {
    catchUp();
    clock.advance(Duration.ofMillis(millis));
    background.finish();
  }

  /** Lets enough time pass for sweeps, checkpoints and reclaim. */
  void idle() {
    for (int i = 0; i < 4; i++) {
      pass(2000);
    }
  }

  static ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMillis(PATIENCE_MILLIS));
  }

  <T> Task<T> inAnotherThread(Callable<T> work) {
    var future = new FutureTask<>(work);
    var thread = new Thread(future);
    threads.add(thread);
    thread.start();
    return new Task<>(thread, future);
  }

  Session session() throws JMSException {
    return broker.session(Session.AUTO_ACKNOWLEDGE);
  }

  Session transacted() throws JMSException {
    return broker.session(Session.SESSION_TRANSACTED);
  }

  /** Comes before a look behind the scenes. It cannot pass a session in which a send is waiting. */
  void catchUp() {
    if (threads.stream().noneMatch(Thread::isAlive)) {
      broker.catchUp();
    }
  }

  QueueStatistics statistics(String queue) {
    catchUp();
    return broker.broker().statistics(queue);
  }

  long depth(String queue) {
    return statistics(queue).depth();
  }

  static MessageProducer producer(Session session, String queue) throws JMSException {
    return session.createProducer(session.createQueue(queue));
  }

  static MessageConsumer consumer(Session session, String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }

  static MessageConsumer consumer(Session session, String queue, String selector)
      throws JMSException {
    return session.createConsumer(session.createQueue(queue), selector);
  }

  static Message numbered(Session session, int number) throws JMSException {
    Message message = session.createTextMessage("x".repeat(100));
    message.setIntProperty(NUMBER, number);
    return message;
  }

  /** Sends the numbers from one up to another, and returns the end. */
  static int send(Session session, String queue, int from, int to) throws JMSException {
    return send(session, producer(session, queue), from, to);
  }

  static int send(Session session, MessageProducer producer, int from, int to) throws JMSException {
    return send(session, producer, from, to, (message, number) -> {});
  }

  static int send(Session session, MessageProducer producer, int from, int to, Setup setup)
      throws JMSException {
    for (int number = from; number < to; number++) {
      Message message = numbered(session, number);
      setup.apply(message, number);
      producer.send(message);
    }
    return to;
  }

  /** Puts the numbers from zero up to a count on a queue, quickly. */
  void fill(String queue, int count, Setup setup) throws JMSException {
    try (Session session = transacted()) {
      MessageProducer producer = producer(session, queue);
      for (int from = 0; from < count; from += 500) {
        send(session, producer, from, Math.min(count, from + 500), setup);
        session.commit();
      }
    }
  }

  void fill(String queue, int count) throws JMSException {
    fill(queue, count, (message, number) -> {});
  }

  static int numberOf(Message message) throws JMSException {
    assertThat(message).as("a message").isNotNull();
    return message.getIntProperty(NUMBER);
  }

  /** Receives the numbers of up to so many messages, without waiting. */
  static List<Integer> take(MessageConsumer consumer, int limit) throws JMSException {
    List<Integer> numbers = new ArrayList<>();
    while (numbers.size() < limit) {
      Message message = consumer.receiveNoWait();
      if (message == null) {
        break;
      }
      numbers.add(numberOf(message));
    }
    return numbers;
  }

  static List<Integer> drain(MessageConsumer consumer) throws JMSException {
    return take(consumer, Integer.MAX_VALUE);
  }

  List<Integer> drain(String queue) throws JMSException {
    try (Session session = session()) {
      return drain(consumer(session, queue));
    }
  }

  static List<Integer> browse(Session session, String queue, String selector) throws JMSException {
    List<Integer> numbers = new ArrayList<>();
    try (QueueBrowser browser = session.createBrowser(session.createQueue(queue), selector)) {
      for (Enumeration<?> each = browser.getEnumeration(); each.hasMoreElements(); ) {
        numbers.add(numberOf((Message) each.nextElement()));
      }
    }
    return numbers;
  }

  static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  /** Returns the files directly in a folder of the data directory. */
  List<Path> filesIn(String folder) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve(folder))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** Closes the broker, and returns the messages that its journal holds, in log order. */
  List<AddMessageCommand> journalledMessages() {
    broker.close();
    List<AddMessageCommand> adds = new ArrayList<>();
    var options = new Journal.Options(directory.resolve("journal"), 256 << 10, true);
    try (Journal journal = Journal.open(new Platform(disk, clock, background), options)) {
      JournalReader reader = journal.readFrom(journal.start());
      for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
        if (Command.read(record.payload()) instanceof AddMessageCommand add) {
          adds.add(add);
        }
      }
    }
    return adds;
  }
}
