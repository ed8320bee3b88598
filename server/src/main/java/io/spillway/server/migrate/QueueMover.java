package io.spillway.server.migrate;

import io.spillway.config.Printable;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Enumeration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Moves one queue, in batches that commit first in the target and then in the source. */
final class QueueMover {
  /** How long a batch that is not full waits for another message. */
  private static final long LINGER_MILLIS = 200;

  /** What the user asked for. */
  record Options(@Nullable String selector, int batchSize, Duration idle, MessageCopier copier) {}

  private final Session source;
  private final Queue queue;
  private final Options options;
  private final MigrationReport report;

  /** The first copy's id. If it ever comes from the source, the queue is feeding itself. */
  private @Nullable String firstCopy;

  QueueMover(Session source, Queue queue, Options options, MigrationReport report) {
    this.source = source;
    this.queue = queue;
    this.options = options;
    this.report = report;
  }

  /** Returns whether the source shows no more messages. The target session must be transacted. */
  boolean moveTo(Session target, String targetName) throws JMSException, MigrationException {
    var inDoubt = new InDoubtLog(target, queue.getQueueName());
    MessageProducer producer = target.createProducer(target.createQueue(targetName));
    MessageConsumer consumer = source.createConsumer(queue, options.selector());
    long idleMillis = options.idle().toMillis();
    Message next;
    while ((next = consumer.receive(idleMillis)) != null) {
      for (int size = 1; next != null; size++) {
        move(next, producer, inDoubt);
        next = size < options.batchSize() ? consumer.receive(LINGER_MILLIS) : null;
      }
      inDoubt.commitBatch();
      source.commit();
      inDoubt.sourceCommitted();
      report.progress("moved");
    }
    consumer.close();
    report.summary("moved");
    return isSourceDrained();
  }

  private boolean isSourceDrained() throws JMSException {
    boolean mayHideMatches = warnIfMatchesMayBeHidden();
    if (countUpTo(1, options.selector()) > 0) {
      report.say(
          "the source still has messages. Stop its other consumers and producers, and run this again.");
      return false;
    }
    long unseen = unseen(0);
    if (unseen > 0) {
      report.say(
          "the source still has %,d that are delayed, or that another consumer holds. Run this again later.",
          unseen);
    }
    return unseen == 0 && !mayHideMatches;
  }

  /** Returns how many messages the source holds beyond those that a browser showed. */
  private long unseen(long shown) throws JMSException {
    return options.selector() != null
        ? 0
        : Math.max(0, ActiveMqExtensions.depth(source, queue).orElse(0) - shown);
  }

  /** Returns true if so many other messages are queued that the source stops seeking matches. */
  private boolean warnIfMatchesMayBeHidden() throws JMSException {
    int others =
        options.selector() == null ? 0 : countUpTo(ActiveMqExtensions.CLASSIC_PAGE_SIZE, null);
    if (others > 0) {
      report.say(
          "a broker that pages applies a selector only to what is in memory, so matches may remain behind the other messages.");
    }
    return others == ActiveMqExtensions.CLASSIC_PAGE_SIZE && ActiveMqExtensions.isClassic(queue);
  }

  private int countUpTo(int limit, @Nullable String selector) throws JMSException {
    try (QueueBrowser browser = source.createBrowser(queue, selector)) {
      Enumeration<?> all = browser.getEnumeration();
      int count = 0;
      while (count < limit && all.hasMoreElements()) {
        count += all.nextElement() == null ? 0 : 1;
      }
      return count;
    }
  }

  private void move(Message message, MessageProducer producer, InDoubtLog inDoubt)
      throws JMSException, MigrationException {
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
    Message copy = copyOf(message);
    try {
      // The source is about to forget it, so even a non-persistent message must survive a crash.
      producer.send(
          copy, DeliveryMode.PERSISTENT, message.getJMSPriority(), timeToLive.getAsLong());
    } catch (JMSException e) {
      throw new MigrationException("The target refused " + nameOf(message) + ".", e);
    }
    firstCopy = firstCopy == null ? copy.getJMSMessageID() : firstCopy;
    report.countMoved(identity != null);
    if (identity != null) {
      inDoubt.add(identity);
    }
  }

  /** Browses and converts each message, and returns whether all could be moved. */
  boolean dryRun() throws JMSException {
    long browsed = 0;
    long unmovable = 0;
    for (Enumeration<?> all = source.createBrowser(queue, options.selector()).getEnumeration();
        all.hasMoreElements(); ) {
      Object next = all.nextElement();
      if (next != null) {
        browsed++;
        try {
          check((Message) JavaxBridge.wrap(next));
        } catch (MigrationException e) {
          if (unmovable++ < 10) {
            report.say("%s", String.valueOf(e.getMessage()));
          }
        }
      }
    }
    boolean sawAll = summarizeDryRun(browsed);
    if (unmovable > 0) {
      report.say("%,d cannot be moved.", unmovable);
    }
    return unmovable == 0 && sawAll;
  }

  /** Returns false if there is a sign that the source holds more than it showed. */
  private boolean summarizeDryRun(long shown) throws JMSException {
    boolean classic = ActiveMqExtensions.isClassic(queue);
    boolean cutShort = classic && shown == ActiveMqExtensions.CLASSIC_BROWSE_LIMIT;
    report.summary(cutShort ? "would move at least" : "would move");
    if (classic && shown > 0) {
      report.say(
          "ActiveMQ Classic ends a browse at its maxBrowsePageSize (%d) or its memory limit, so there may be more, unchecked. Compare with the queue's size in its console. A real run is not limited so.",
          ActiveMqExtensions.CLASSIC_BROWSE_LIMIT);
    }
    long unseen = unseen(shown);
    if (unseen > 0) {
      report.say("%,d more are delayed, or another consumer holds them.", unseen);
    }
    return !warnIfMatchesMayBeHidden() && unseen == 0 && !cutShort;
  }

  private void check(Message message) throws JMSException, MigrationException {
    if (timeToLive(message).isEmpty()) {
      report.countExpired();
      return;
    }
    copyOf(message);
    report.countMoved(ActiveMqExtensions.identity(message) != null);
    report.progress("checked");
  }

  private Message copyOf(Message message) throws JMSException, MigrationException {
    try {
      return options.copier().copy(message);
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
  private static OptionalLong timeToLive(Message message) throws JMSException {
    long expiration = message.getJMSExpiration();
    long remaining = expiration - System.currentTimeMillis();
    if (expiration <= 0) {
      return OptionalLong.of(0);
    }
    return remaining > 0 ? OptionalLong.of(remaining) : OptionalLong.empty();
  }
}
