package io.spillway.server.migrate;

import io.spillway.config.Printable;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Moves one consumer's messages, in batches that commit in the target and then in the source. */
final class Transfer {
  /** How long a batch that is not full waits for another message. */
  static final long LINGER_MILLIS = 200;

  /**
   * A consumer and its transacted session.
   *
   * @param name the same in every run, and unique in the source broker
   */
  record Source(String name, Session session, MessageConsumer consumer) {}

  /** Decides where each message goes, and may add properties to its copy. */
  interface Placement {
    /** Returns null if the target has the message in another way. */
    @Nullable Destination place(Message original, Message copy) throws JMSException;
  }

  private final Source source;
  private final InDoubtLog inDoubt;
  private final MessageProducer producer;
  private final Placement placement;
  private final QueueMover.Options options;
  private final MigrationReport report;

  /** The first copy's id. If it ever comes from the source, the queue is feeding itself. */
  private @Nullable String firstCopy;

  /** The target session must be transacted. */
  Transfer(
      Source source,
      Session target,
      Placement placement,
      QueueMover.Options options,
      MigrationReport report)
      throws JMSException {
    this.source = source;
    this.inDoubt = new InDoubtLog(target, source.name);
    this.producer = target.createProducer(null);
    this.placement = placement;
    this.options = options;
    this.report = report;
  }

  /** Returns false if no first message came in time. A time of 0 means no waiting. */
  boolean moveBatch(long waitMillis, long lingerMillis) throws JMSException, MigrationException {
    Message next = receive(waitMillis);
    if (next == null) {
      return false;
    }
    for (int size = 1; next != null; size++) {
      move(next);
      next = size < options.batchSize() ? receive(lingerMillis) : null;
    }
    inDoubt.commitBatch();
    source.session.commit();
    inDoubt.sourceCommitted();
    return true;
  }

  private @Nullable Message receive(long millis) throws JMSException {
    return millis == 0 ? source.consumer.receiveNoWait() : source.consumer.receive(millis);
  }

  private void move(Message message) throws JMSException, MigrationException {
    String id = message.getJMSMessageID();
    if (id != null && id.equals(firstCopy)) {
      throw new MigrationException("The source and the target are the same queue. Check --to.");
    }
    String identity = ActiveMqExtensions.identity(message);
    if (identity != null && inDoubt.wasCopied(identity)) {
      report.countAlreadyMoved();
      return;
    }
    OptionalLong timeToLive = timeToLive(message);
    if (timeToLive.isEmpty()) {
      report.countExpired();
      return;
    }
    Message copy = copyOf(message, options.copier());
    Destination destination = placement.place(message, copy);
    if (destination == null) {
      report.countAlreadyMoved();
      return;
    }
    try {
      // The source is about to forget it, so even a non-persistent message must survive a crash.
      producer.send(
          destination,
          copy,
          DeliveryMode.PERSISTENT,
          message.getJMSPriority(),
          timeToLive.getAsLong());
    } catch (JMSException e) {
      throw new MigrationException("The target refused " + nameOf(message) + ".", e);
    }
    firstCopy = firstCopy == null ? copy.getJMSMessageID() : firstCopy;
    report.countMoved(identity != null);
    if (identity != null) {
      inDoubt.add(identity);
    }
  }

  static Message copyOf(Message message, MessageCopier copier)
      throws JMSException, MigrationException {
    try {
      return copier.copy(message);
    } catch (JMSException | RuntimeException e) {
      throw new MigrationException(
          "Cannot copy " + nameOf(message) + ", which --selector can leave behind.", e);
    }
  }

  private static String nameOf(Message message) throws JMSException {
    String id = message.getJMSMessageID();
    return id == null ? "a message with no id" : "message " + Printable.quote(id);
  }

  /** Returns the remaining time to live, 0 for no limit, or empty if the message has expired. */
  static OptionalLong timeToLive(Message message) throws JMSException {
    long expiration = message.getJMSExpiration();
    long remaining = expiration - System.currentTimeMillis();
    if (expiration <= 0) {
      return OptionalLong.of(0);
    }
    return remaining > 0 ? OptionalLong.of(remaining) : OptionalLong.empty();
  }
}
