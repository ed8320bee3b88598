package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.destination.Definition;
import io.spillway.index.Index;
import io.spillway.link.HostLink;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
import io.spillway.message.BodyType;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.testing.JournalContents;
import io.spillway.testing.TestBroker;
import io.spillway.testing.TestClock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
  static final Disk DISK = Platform.system().disk();

  final TestClock clock = new TestClock();
  @TempDir Path directory;

  String archive() {
    return "version-1.zip";
  }

  String options() {
    return VersionOneStore.OPTIONS;
  }

  /** StoredJobsTest and StoredLastValuesTest have copies of these kinds, which came later. */
  List<Class<?>> absentKinds() {
    return List.of(Definition.Jobs.class, Definition.LastValues.class);
  }

  @BeforeEach
  void unpack() throws IOException {
    unpack(archive(), directory);
  }

  static void unpack(String archive, Path directory) throws IOException {
    try (var zip = new ZipInputStream(VersionOneTest.class.getResourceAsStream(archive))) {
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
  void itHoldsEveryKindOfCommandAndDefinition() {
    List<Class<?>> kinds = new ArrayList<>(JournalContents.ALL_KINDS);
    kinds.removeAll(absentKinds());
    assertThat(Stream.of("journal", "spill"))
        .flatMap(folder -> JournalContents.kindsIn(DISK, directory.resolve(folder)))
        .hasSameElementsAs(kinds);
  }

  @Test
  void itHoldsEveryKindOfBody() {
    Stream<BodyType> found =
        JournalContents.of(DISK, directory.resolve("journal")).stream()
            .filter(AddMessageCommand.class::isInstance)
            .map(command -> ((AddMessageCommand) command).message().bodyType());
    assertThat(found.distinct()).containsExactlyInAnyOrder(BodyType.values());
  }

  @Test
  void itsMessagesReadAsTheyWereSent() throws JMSException {
    try (TestBroker broker = open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageConsumer bodies = session.createConsumer(session.createQueue("bodies"));
      Message headers = bodies.receiveNoWait();
      assertThat(headers.getJMSType()).isEqualTo("type");
      assertThat(headers.getJMSCorrelationID()).isEqualTo("correlation");
      assertThat(headers.getJMSReplyTo()).isEqualTo(session.createTopic("replies"));
      assertThat(headers.getJMSPriority()).isEqualTo(7);
      assertThat(headers.getJMSTimestamp()).isEqualTo(clock.millis());
      assertThat(headers.getJMSExpiration())
          .isEqualTo(clock.millis() + Duration.ofDays(1).toMillis());
      for (Map.Entry<String, Object> value : VersionOneStore.VALUES.entrySet()) {
        assertThat(headers.getObjectProperty(value.getKey())).isEqualTo(value.getValue());
      }
      assertThat(bodies.receiveNoWait().getBody(Object.class)).isEqualTo(VersionOneStore.VALUES);
      assertThat(bodies.receiveNoWait().getBody(byte[].class)).containsExactly(1, 2);
      var stream = (StreamMessage) bodies.receiveNoWait();
      assertThat(stream.readObject()).isEqualTo('c');
      assertThat(stream.readObject()).isEqualTo(new byte[] {3});
      assertThat(stream.readObject()).isNull();
      assertThat(bodies.receiveNoWait().getBody(Long.class)).isEqualTo(8L);
    }
  }

  @Test
  void whatIsWrittenToItIsInASegmentThatVersionOneRefuses() throws Exception {
    try (TestBroker broker = open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      session.createProducer(session.createQueue("new")).send(session.createMessage());
    }

    Path journal = directory.resolve("journal");
    byte[] last = Files.readAllBytes(journal.resolve(Collections.max(DISK.list(journal))));
    assertThat(ByteBuffer.wrap(last).getInt(8)).isGreaterThan(1);
  }

  @Test
  void itRemembersHowFarAFailoverSessionCame() {
    try (TestBroker broker = open();
        var link = (HostLink) broker.broker().connect(null, null, e -> {})) {
      assertThat(
              link.openSession(SessionLink.Mode.DIRECT, VersionOneStore.FAILOVER_SESSION)
                  .progress())
          .isEqualTo(new SessionProgress(VersionOneStore.LAST_NUMBERED_SEND, 0));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itOpensWholeWithItsIndexOrWithout(boolean withIndex) throws Exception {
    if (!withIndex) {
      Index.delete(DISK, directory.resolve("index"));
    }
    try (TestBroker broker = open()) {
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

  TestBroker open() {
    Platform system = Platform.system();
    return new TestBroker(
        new Platform(system.disk(), clock, system.scheduler()), directory, options());
  }

  /** Returns each message's text and delivery count. */
  static List<String> drain(MessageConsumer consumer) throws JMSException {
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
