package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.index.Index;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.platform.Platform;
import io.spillway.store.command.Command;
import io.spillway.testing.TestBroker;
import io.spillway.testing.TestClock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens a stored copy of a version 1 data directory, which {@link VersionOneStore} wrote. */
class VersionOneTest {
  @TempDir Path directory;

  @BeforeEach
  void unpack() throws IOException {
    try (var zip = new ZipInputStream(getClass().getResourceAsStream("version-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = directory.resolve(entry.getName());
        if (!entry.isDirectory()) {
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
    }
  }

  @Test
  void itHoldsEveryKindOfCommand() {
    Set<Class<?>> found = new HashSet<>();
    try (Journal journal =
        Journal.open(
            Platform.system(), new Journal.Options(directory.resolve("journal"), 1 << 16, true))) {
      JournalReader reader = journal.readFrom(journal.start());
      Stream.generate(reader::next)
          .takeWhile(Objects::nonNull)
          .forEach(record -> found.add(Command.read(record.payload()).getClass()));
    }
    assertThat(found).containsExactlyInAnyOrder(Command.class.getPermittedSubclasses());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itOpensWholeWithItsIndexOrWithout(boolean withIndex) throws Exception {
    Platform system = Platform.system();
    if (!withIndex) {
      Index.delete(system.disk(), directory.resolve("index"));
    }
    var clock = new TestClock();
    try (var broker =
        new TestBroker(
            new Platform(system.disk(), clock, system.scheduler()),
            directory,
            VersionOneStore.OPTIONS)) {
      assertThat(broker.broker().recovery().rebuiltIndex()).isEqualTo(!withIndex);
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageConsumer orders = session.createConsumer(session.createQueue("orders"));
      MessageConsumer requests = session.createConsumer(session.createQueue("requests"));
      assertThat(drain(orders))
          .containsExactly("copied forward 2", "one 1", "two 1", "three 1", "spilled 1");
      assertThat(drain(requests)).isEmpty();

      XAResource resource = broker.connection().createXASession().getXAResource();
      assertThat(resource.recover(XAResource.TMSTARTRSCAN)).hasSize(1);
      resource.commit(new VersionOneStore.FixedXid(), false);
      clock.advance(Duration.ofMinutes(1));
      assertThat(drain(orders)).containsExactly("delayed 1", "prepared 1");
      assertThat(broker.broker().statistics("requests").depth()).isZero();

      TextMessage again = session.createTextMessage("duplicate");
      again.setIntProperty("pence", 2);
      again.setStringProperty("_AMQ_DUPL_ID", "first price");
      session.createProducer(session.createTopic("prices")).send(again);
      assertThat(
              drain(
                  session.createSharedDurableConsumer(
                      session.createTopic("prices"), "ledger", "pence > 1")))
          .containsExactly("tea 1");
      assertThatThrownBy(() -> session.unsubscribe("gone"))
          .hasMessageContaining("no durable subscription");
    }
  }

  /** Returns each message's text and delivery count. */
  private static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> received = new ArrayList<>();
    for (Message message = consumer.receiveNoWait();
        message != null;
        message = consumer.receiveNoWait()) {
      received.add(
          message.getBody(String.class) + " " + message.getIntProperty("JMSXDeliveryCount"));
    }
    return received;
  }
}
