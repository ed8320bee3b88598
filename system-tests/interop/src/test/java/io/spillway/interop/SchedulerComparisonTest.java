package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.scheduler.CronParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs programs that schedule messages on ActiveMQ Classic, with its KahaDB, and on Spillway. */
@Tag("slow")
class SchedulerComparisonTest {
  private static final String CRON = "AMQ_SCHEDULED_CRON";
  private static final String DELAY = "AMQ_SCHEDULED_DELAY";
  private static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
  private static final String REPEAT = "AMQ_SCHEDULED_REPEAT";
  private static final long HOUR = 3_600_000;
  private static final long PATIENCE_MILLIS = 150_000;
  private static final long QUIET_MILLIS = 1500;

  @TempDir Path directory;

  /** Uses a broker, and returns what it saw. */
  private interface Program {
    Object run(Connection connection) throws Exception;
  }

  @Test
  void repeatsHaveNewIdsOneJobIdAndTheirOwnTimeToLive() throws Exception {
    Program program =
        connection -> {
          Session session = connection.createSession();
          Message job = job(session, Map.of(DELAY, 200L, PERIOD, 100L, REPEAT, 3));
          producer(session, "q").send(job, DeliveryMode.NON_PERSISTENT, 6, HOUR);
          Set<String> ids = new HashSet<>(Set.of(job.getJMSMessageID()));
          Set<String> jobIds = new HashSet<>();
          Set<String> looks = new HashSet<>();
          for (Message copy : receive(consumer(session, "q"), 4)) {
            ids.add(copy.getJMSMessageID());
            jobIds.add(copy.getStringProperty("scheduledJobId"));
            looks.add(describe(copy) + " " + (copy.getJMSExpiration() > job.getJMSExpiration()));
          }
          return List.of(ids.size(), jobIds.size(), looks);
        };
    assertOnBoth(program, "[5, 1, [[scheduledJobId] mode 1 priority 6 lives 3600000 true]]");
  }

  @Test
  void aJobReachesATopicAndAListOnlyIfItIsCommitted() throws Exception {
    Program program =
        connection -> {
          Session session = connection.createSession(Session.SESSION_TRANSACTED);
          MessageConsumer news = session.createConsumer(session.createTopic("news"));
          MessageProducer producer = producer(session, "a,topic://news");
          producer.send(job(session, Map.of(PERIOD, 100L, REPEAT, 5)));
          session.rollback();
          producer.send(job(session, Map.of(PERIOD, "100", REPEAT, "1")));
          session.commit();
          return List.of(receive(news, 2).size(), receive(consumer(session, "a"), 2).size());
        };
    assertOnBoth(program, "[2, 2]");
  }

  @Test
  void repeatsAloneAreIgnoredAndABadCronLineIsRefused() throws Exception {
    Program program =
        connection -> {
          Session session = connection.createSession();
          MessageProducer producer = producer(session, "q");
          producer.send(job(session, Map.of(REPEAT, 3)));
          producer.send(job(session, Map.of(CRON, "0 0 29 2 *")));
          Throwable refusal =
              catchThrowable(() -> producer.send(job(session, Map.of(CRON, "0 0 12 * * ?"))));
          return List.of(
              receive(consumer(session, "q"), 1).size(),
              String.valueOf(refusal).contains("0 0 12 * * ?"));
        };
    assertOnBoth(program, "[1, true]");
  }

  /** It waits for the next whole minute. */
  @Test
  void aCronLineFiresOnceOrStartsASeries() throws Exception {
    Program program =
        connection -> {
          Session session = connection.createSession();
          producer(session, "once").send(job(session, Map.of(CRON, "* * * * *")));
          producer(session, "series")
              .send(job(session, Map.of(CRON, "* * * * *", DELAY, 100L, PERIOD, 100L, REPEAT, 2)));
          return List.of(
              describe(receive(consumer(session, "once"), 1).get(0)),
              receive(consumer(session, "series"), 3).size());
        };
    assertOnBoth(program, "[[scheduledJobId] mode 2 priority 4 lives 0, 3]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 0 1 7 *",
        "0 0 1 */3 *",
        "0 6 */10 * *",
        "30 9 * * 1-5",
        "0 12 ? * 0",
        "5-35/20 3 1 2,8 *", // With a second minute, Classic would skip the first at some hours.
        "0/5 4 1 7 *"
      })
  void aCronLinesNextTimeIsClassics(String line) throws Exception {
    try (var factory = new SpillwayConnectionFactory("vm://cron?persistent=false");
        var admin = factory.createAdmin();
        Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      Message job = job(session, Map.of(CRON, line));
      producer(session, "q").send(job);

      assertThat(Instant.ofEpochMilli(admin.jobs("", "", 1).messages().get(0).delayedUntil()))
          .isEqualTo(
              Instant.ofEpochSecond(
                  CronParser.getNextScheduledTime(line, job.getJMSTimestamp()) / 1000));
    }
  }

  private static Message job(Session session, Map<String, Object> properties) throws JMSException {
    Message message = session.createTextMessage("body");
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
    return message;
  }

  private static MessageProducer producer(Session session, String queue) throws JMSException {
    return session.createProducer(session.createQueue(queue));
  }

  private static MessageConsumer consumer(Session session, String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }

  /** Waits for so many messages, and then takes any more that come soon. */
  private static List<Message> receive(MessageConsumer consumer, int expected) throws JMSException {
    List<Message> received = new ArrayList<>();
    for (Message next = consumer.receive(PATIENCE_MILLIS);
        next != null;
        next = consumer.receive(received.size() < expected ? PATIENCE_MILLIS : QUIET_MILLIS)) {
      received.add(next);
    }
    return received;
  }

  private static String describe(Message copy) throws JMSException {
    Set<String> names = new TreeSet<>();
    Collections.list((Enumeration<?>) copy.getPropertyNames())
        .forEach(it -> names.add((String) it));
    names.remove("JMSXDeliveryCount");
    long life = copy.getJMSExpiration() == 0 ? 0 : copy.getJMSExpiration() - copy.getJMSTimestamp();
    return "%s mode %s priority %s lives %s"
        .formatted(names, copy.getJMSDeliveryMode(), copy.getJMSPriority(), life);
  }

  /** Runs it on both at once, since it may wait for a minute. */
  private void assertOnBoth(Program program, String expected) throws Exception {
    var onClassic = new FutureTask<>(() -> onClassic(program));
    new Thread(onClassic).start();
    String url = "vm://scheduler?dataDir=" + directory.resolve("spillway");
    try (var factory = new SpillwayConnectionFactory(url)) {
      assertThat(run(factory, program)).hasToString(expected);
    } finally {
      assertThat(onClassic.get()).as("on Classic").hasToString(expected);
    }
  }

  private Object onClassic(Program program) throws Exception {
    var broker = new BrokerService();
    broker.setBrokerName("scheduler");
    broker.setDataDirectoryFile(directory.resolve("classic").toFile());
    broker.setSchedulerSupport(true);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.setAdvisorySupport(false);
    broker.start();
    try {
      return run(new ActiveMQConnectionFactory("vm://scheduler?create=false"), program);
    } finally {
      broker.stop();
    }
  }

  private static Object run(ConnectionFactory factory, Program program) throws Exception {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      return program.run(connection);
    }
  }
}
