package io.spillway.crash;

import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Fills a real volume, with the default floor and file sizes. {@code -Dspillway.volume=DIR} names
 * an empty one of 300 MB to 1 GB that nothing else uses.
 */
@EnabledIfSystemProperty(named = "spillway.volume", matches = ".+")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class SmallVolumeTest {
  private static final int SIZE = 30_000;
  private static final int PER_STRAGGLER = 100;

  private final List<Long> stragglers = new ArrayList<>();
  private Path folder;
  private Site site;
  private long next;

  @BeforeEach
  void moveIn() throws IOException {
    Path volume = Path.of(System.getProperty("spillway.volume"));
    assertThat(Files.getFileStore(volume).getTotalSpace())
        .as("the size of the volume that is to be filled")
        .isLessThanOrEqualTo(1024 * Numbered.MIB);
    folder = Files.createTempDirectory(volume, "spillway-");
    site = Site.in(folder, "sendTimeout=1s");
  }

  @AfterEach
  void moveOut() throws IOException {
    if (folder != null) {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  @Test
  void sendingStopsAtTheFloorAndResumesOnceMessagesAreConsumed() throws Exception {
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(CLIENT_ACKNOWLEDGE);
      for (int round = 0; round < 3; round++) {
        long first = next;
        sendUntilRefused(session);
        consume(session, first, () -> {});
        awaitSending(session);
      }
    }
    assertOnlyStragglersRemain();
  }

  @Test
  void consumingGoesOnWhileAnotherProgramTakesEveryFreeByte() throws Exception {
    Path ballast = folder.resolve("ballast");
    try (RunningBroker broker = site.open()) {
      Session session = broker.session(CLIENT_ACKNOWLEDGE);
      while (next * SIZE < 100 * Numbered.MIB) {
        send(session);
      }
      // The reserve is built in the background.
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> new File(site.directory(), "reserve").length() > 32 * Numbered.MIB);
      takeAllRoom(ballast);
      sendUntilRefused(session);
      consume(session, 0, () -> takeAllRoom(ballast));
      Files.delete(ballast);
      awaitSending(session);
    }
    assertOnlyStragglersRemain();
  }

  /** The stragglers make reclaim copy. */
  private void send(Session session) throws JMSException {
    boolean straggles = next % PER_STRAGGLER == 0;
    try (var producer = session.createProducer(session.createQueue(straggles ? "unread" : "q"))) {
      producer.send(Numbered.message(session, next, SIZE));
    }
    if (straggles) {
      stragglers.add(next);
    }
    next++;
  }

  private void sendUntilRefused(Session session) {
    assertThatThrownBy(
            () -> {
              while (true) {
                send(session);
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("diskFloor=128MB");
    System.out.printf(
        "refused after %,d messages, with %,d KiB free%n",
        next, folder.toFile().getUsableSpace() / Numbered.KIB);
  }

  private void consume(Session session, long first, Runnable meanwhile) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(session.createQueue("q"))) {
      for (long number = first; number < next; number++) {
        if (number % PER_STRAGGLER != 0) {
          meanwhile.run();
          Message message = consumer.receiveNoWait();
          assertThat(Numbered.of(message)).isEqualTo(number);
          message.acknowledge();
        }
      }
      assertThat(consumer.receiveNoWait()).isNull();
    }
  }

  private void awaitSending(Session session) throws JMSException {
    long first = next;
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(ResourceAllocationException.class)
        .untilAsserted(() -> send(session));
    consume(session, first, () -> {});
  }

  private static void takeAllRoom(Path ballast) {
    for (int piece : new int[] {1 << 20, 512}) {
      assertThatThrownBy(
              () -> {
                try (var out = new FileOutputStream(ballast.toFile(), true)) {
                  while (true) {
                    out.write(new byte[piece]);
                  }
                }
              })
          .isInstanceOf(IOException.class);
    }
  }

  private void assertOnlyStragglersRemain() throws JMSException {
    try (RunningBroker broker = site.open()) {
      assertThat(broker.broker().recovery().rebuiltIndex()).isFalse();
      assertThat(broker.drain("q")).isEmpty();
      assertThat(broker.drain("unread")).isEqualTo(stragglers);
    }
  }
}
