package io.spillway.crash;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How a {@code vm://} broker shares a machine with other processes, and a JVM with its application.
 */
@Tag("slow")
class ProcessLifeTest {
  @TempDir Path folder;

  @Test
  void aDirectoryThatAnotherProcessHoldsIsRefusedUntouched() throws Exception {
    Site site = Site.in(folder, "journalFileSize=64KB");
    try (RunningBroker broker = site.open()) {
      broker.send("work", PERSISTENT, 0, 3);
    }
    try (ChildJvm holder =
            ChildJvm.start(
                folder,
                () -> {
                  site.openWithoutBackgroundWork();
                  ChildJvm.awaitKill();
                });
        var factory = new SpillwayConnectionFactory(site.url())) {
      holder.awaitReady();
      Map<Path, String> before = contentsOf(site);

      assertThatThrownBy(factory::createConnection)
          .isInstanceOf(JMSException.class)
          .hasMessageContainingAll(site.directory().toString(), "in use by another broker");
      assertThat(contentsOf(site)).isEqualTo(before);

      holder.kill();
      try (Connection connection = factory.createConnection()) {
        connection.start();
        Session session = connection.createSession();
        assertThat(Numbered.drain(session.createConsumer(session.createQueue("work"))))
            .isEqualTo(Numbered.range(0, 3));
      }
    }
  }

  @Test
  void anOpenConnectionKeepsTheJvmAlive() throws Exception {
    Site site = Site.in(folder);
    try (ChildJvm child =
        ChildJvm.start(
            folder,
            () -> {
              new SpillwayConnectionFactory(site.url()).createConnection();
              System.out.println("main returns");
            })) {
      child.awaitOutput(lines -> lines.contains("main returns"));
      await().atMost(Duration.ofMinutes(2)).during(Duration.ofSeconds(1)).until(child::isAlive);
    }
  }

  @Test
  void aProgramThatClosedItsConnectionsExitsAndKeepsItsNonPersistentBacklog() throws Exception {
    Site site = Site.in(folder, "highWatermark=1000");
    try (ChildJvm child =
        ChildJvm.start(
            folder,
            () -> {
              // The factory stays open, so it is the shutdown hook that saves the backlog.
              try (Connection connection =
                  new SpillwayConnectionFactory(site.url()).createConnection()) {
                connection.start();
                Session session = connection.createSession();
                Queue queue = session.createQueue("work");
                MessageProducer producer = session.createProducer(queue);
                producer.setDeliveryMode(NON_PERSISTENT);
                for (int number = 0; number < 3000; number++) {
                  producer.send(Numbered.message(session, number, Numbered.SMALL));
                }
                Numbered.expect(session.createConsumer(queue), 0, 100);
              }
            })) {
      assertThat(child.awaitSuccess()).as("the output").isEmpty();
    }

    try (RunningBroker broker = site.open()) {
      assertThat(broker.broker().recovery().replayedCommands()).isZero();
      assertThat(broker.drain("work")).isEqualTo(Numbered.range(100, 3000));
    }
  }

  @Test
  void withoutCloseAtExitTheBrokerServesItsContainersShutdown() throws Exception {
    Site site = Site.in(folder, "closeAtExit=false");
    try (ChildJvm child =
        ChildJvm.start(
            folder,
            () -> {
              var factory = new SpillwayConnectionFactory(site.url());
              factory.createConnection().close();
              Runtime.getRuntime().addShutdownHook(new Thread(() -> sendLate(factory)));
            })) {
      assertThat(child.awaitSuccess()).containsExactly("sent");
    }
  }

  /** Keeps sending for long enough that a hook of the broker's own would have closed it. */
  private static void sendLate(SpillwayConnectionFactory factory) {
    try (factory;
        var jms = factory.createContext()) {
      for (int i = 0; i < 200; i++) {
        jms.createProducer().send(jms.createQueue("work"), "late");
      }
      System.out.println("sent");
    }
  }

  private static Map<Path, String> contentsOf(Site site) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : site.files()) {
      contents.put(
          file, Files.getLastModifiedTime(file) + " " + Arrays.hashCode(Files.readAllBytes(file)));
    }
    return contents;
  }
}
