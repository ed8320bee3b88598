package io.spillway.client.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.Address;
import io.spillway.message.Address.Kind;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.naming.Reference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DestinationsTest {
  @ParameterizedTest
  @EnumSource(Kind.class)
  void destinationsAreEqualByKindAndNameAlsoAfterSerialization(Kind kind) throws Exception {
    Address address = new Address(kind, "../a/b \uD83D\uDE00");
    Destination destination = Destinations.of(address);
    Destination copy = serializedCopy(destination);

    assertThat(copy).isEqualTo(destination).hasSameHashCodeAs(destination);
    assertThat(Destinations.addressOf(copy))
        .isEqualTo(address)
        .isSameAs(Destinations.addressOf(copy));
    assertThat(copy).isNotEqualTo(Destinations.of(new Address(kind, "other")));
    for (Kind other : Kind.values()) {
      assertThat(copy.equals(Destinations.of(new Address(other, address.name()))))
          .isEqualTo(other == kind);
    }
  }

  @Test
  void aReferenceNamesTheClassTheFactoryAndTheDestination() {
    Reference reference = new SpillwayTopic("prices").getReference();
    assertThat(reference.getClassName()).isEqualTo(SpillwayTopic.class.getName());
    assertThat(reference.getFactoryClassName()).isEqualTo("io.spillway.jndi.SpillwayObjectFactory");
    assertThat(reference.get("name").getContent()).isEqualTo("prices");
  }

  @Test
  void anotherProvidersDestinationIsTakenByName() throws Exception {
    assertThat(Destinations.addressOf((Queue) () -> "q")).isEqualTo(Address.queue("q"));
    assertThat(Destinations.addressOf((Topic) () -> "t")).isEqualTo(Address.topic("t"));
  }

  @Test
  void aDestinationWithoutAUsableNameIsRefused() {
    Queue failing =
        () -> {
          throw new JMSException("closed");
        };
    for (Destination destination :
        Arrays.asList(
            null,
            failing,
            (Queue) () -> null,
            new Destination() {},
            new SpillwayQueue(""),
            new SpillwayTopic("x".repeat(Address.MAX_NAME_LENGTH + 1)))) {
      assertThatThrownBy(() -> Destinations.addressOf(destination))
          .isInstanceOf(InvalidDestinationException.class);
    }
  }

  @Test
  void onlyTheCreatorsObjectDeletesATemporaryDestination() throws Exception {
    Address queue = new Address(Kind.TEMPORARY_QUEUE, "q");
    Address topic = new Address(Kind.TEMPORARY_TOPIC, "t");
    List<Address> deleted = new ArrayList<>();
    TemporaryQueue created = new SpillwayTemporaryQueue(queue.name(), deleted::add);

    ((TemporaryQueue) serializedCopy(created)).delete();
    ((TemporaryTopic) Destinations.of(topic)).delete();
    assertThat(deleted).isEmpty();
    created.delete();
    new SpillwayTemporaryTopic(topic.name(), deleted::add).delete();

    assertThat(deleted).containsExactly(queue, topic);
    assertThat(created).isEqualTo(Destinations.of(queue));
  }

  private static Destination serializedCopy(Destination destination) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(destination);
    }
    return (Destination)
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }
}
