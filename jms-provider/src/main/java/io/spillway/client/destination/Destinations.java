package io.spillway.client.destination;

import io.spillway.config.NameOptions;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.message.Address.Kind;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.lang.reflect.Constructor;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Converts between JMS destinations and the broker's addresses. */
public final class Destinations {
  /** Deletes a temporary destination. A copy, such as a JMSReplyTo, has no deleter. */
  public interface Deleter {
    void delete(Address address) throws JMSException;
  }

  /** Named as text because their package depends on this one. */
  private static final Constructor<? extends DestinationBean> PUBLIC_QUEUE =
      constructorOf("io.spillway.jms.SpillwayQueue");

  private static final Constructor<? extends DestinationBean> PUBLIC_TOPIC =
      constructorOf("io.spillway.jms.SpillwayTopic");

  private Destinations() {}

  private static Constructor<? extends DestinationBean> constructorOf(String className) {
    try {
      return Class.forName(className).asSubclass(DestinationBean.class).getConstructor();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Spillway's jar lacks " + className + ".", e);
    }
  }

  /** Returns a destination's address. Another provider's queue or topic is taken by its name. */
  public static Address addressOf(@Nullable Destination destination)
      throws InvalidDestinationException {
    return addressOf(destination, NameOptions::resolve);
  }

  /** As {@link #addressOf(Destination)}, with the options that only a consumer has. */
  public static Address sourceOf(@Nullable Destination destination)
      throws InvalidDestinationException {
    return addressOf(destination, NameOptions::resolveForConsumer);
  }

  private static Address addressOf(
      @Nullable Destination destination, BiFunction<String, Boolean, String> resolver)
      throws InvalidDestinationException {
    if (destination == null) {
      throw new InvalidDestinationException("The destination is null. Give a queue or a topic.");
    }
    Destination value = destination instanceof DestinationBean bean ? bean.resolved() : destination;
    Address address =
        value instanceof SpillwayDestination ours ? ours.address() : foreign(destination);
    if (!Address.isValidName(address.name())) {
      throw new InvalidDestinationException(
          "A destination's name must have from 1 to %s characters, but this one has %s."
              .formatted(Address.MAX_NAME_LENGTH, address.name().length()));
    }
    return address.isTemporary() || address.name().indexOf('?') < 0
        ? address
        : withoutOptions(address, resolver);
  }

  private static Address withoutOptions(
      Address address, BiFunction<String, Boolean, String> resolver)
      throws InvalidDestinationException {
    try {
      return new Address(address.kind(), resolver.apply(address.name(), address.isQueue()));
    } catch (IllegalArgumentException e) {
      throw new InvalidDestinationException(
          "Cannot use the destination " + Printable.quote(address.name()) + ". " + e.getMessage());
    }
  }

  /** Returns the destination at an address. A temporary one cannot be deleted through it. */
  public static Destination of(Address address) {
    return toPublic(valueAt(address));
  }

  /** Code that was written for ActiveMQ casts a queue or topic to its provider's class. */
  static Destination toPublic(SpillwayDestination value) {
    try {
      return switch (value.kind()) {
        case QUEUE -> PUBLIC_QUEUE.newInstance().fixTo(value);
        case TOPIC -> PUBLIC_TOPIC.newInstance().fixTo(value);
        case TEMPORARY_QUEUE, TEMPORARY_TOPIC -> value;
      };
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot construct a destination.", e);
    }
  }

  static SpillwayDestination valueAt(Address address) {
    return switch (address.kind()) {
      case QUEUE -> new SpillwayQueue(address.name());
      case TOPIC -> new SpillwayTopic(address.name());
      case TEMPORARY_QUEUE -> new SpillwayTemporaryQueue(address.name(), null);
      case TEMPORARY_TOPIC -> new SpillwayTemporaryTopic(address.name(), null);
    };
  }

  /** Returns the queue of a name, which is a {@link TemporaryQueue} if the name is one's. */
  public static Queue queue(String name) {
    return (Queue) of(Address.named(name, true));
  }

  /** Returns the topic of a name, which is a {@link TemporaryTopic} if the name is one's. */
  public static Topic topic(String name) {
    return (Topic) of(Address.named(name, false));
  }

  /** Reads a destination's {@code toString()}. A bare name is a queue's. */
  public static Destination parse(String text) {
    Kind kind = Kind.ofScheme(text);
    return kind == null
        ? queue(text)
        : of(new Address(kind, text.substring(kind.scheme().length())));
  }

  private static Address foreign(Destination destination) throws InvalidDestinationException {
    try {
      // Some providers have one class for both kinds, and answer null for the other's name.
      String queueName = destination instanceof Queue queue ? queue.getQueueName() : null;
      if (queueName != null) {
        return destination instanceof TemporaryQueue
            ? new Address(Kind.TEMPORARY_QUEUE, queueName)
            : Address.named(queueName, true);
      }
      String topicName = destination instanceof Topic topic ? topic.getTopicName() : null;
      if (topicName != null) {
        return destination instanceof TemporaryTopic
            ? new Address(Kind.TEMPORARY_TOPIC, topicName)
            : Address.named(topicName, false);
      }
    } catch (JMSException e) {
      InvalidDestinationException refusal = nameless(destination);
      refusal.setLinkedException(e);
      refusal.initCause(e);
      throw refusal;
    }
    throw nameless(destination);
  }

  private static InvalidDestinationException nameless(Destination destination) {
    return new InvalidDestinationException(
        "The destination, a "
            + destination.getClass().getName()
            + ", gives neither a queue name nor a topic name. Use Session.createQueue or"
            + " Session.createTopic.");
  }
}
