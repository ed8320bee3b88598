package io.spillway.server.migrate;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Enumeration;
import org.jspecify.annotations.Nullable;

/** Moves or checks one queue that the user has named, and finds out whether any of it is left. */
final class QueueMover {
  /** What the user asked for. */
  record Options(@Nullable String selector, int batchSize, Duration idle, MessageCopier copier) {}

  private final Session source;
  private final Queue queue;
  private final Options options;
  private final MigrationReport report;

  QueueMover(Session source, Queue queue, Options options, MigrationReport report) {
    this.source = source;
    this.queue = queue;
    this.options = options;
    this.report = report;
  }

  /** Returns whether the source shows no more messages. The target session must be transacted. */
  boolean moveTo(Session target, String targetName) throws JMSException, MigrationException {
    MessageConsumer consumer = source.createConsumer(queue, options.selector());
    Transfer transfer = transferTo(target, targetName, consumer);
    while (transfer.moveBatch(options.idle().toMillis(), Transfer.LINGER_MILLIS)) {
      report.progress("moved");
    }
    consumer.close();
    report.summary("moved");
    report.doubtNameIfEmpty();
    return isSourceDrained();
  }

  /** Returns a transfer that goes on for as long as it is asked for batches. */
  Transfer follow(Session target, String targetName) throws JMSException {
    return transferTo(target, targetName, source.createConsumer(queue, options.selector()));
  }

  private Transfer transferTo(Session target, String targetName, MessageConsumer consumer)
      throws JMSException {
    Queue destination = target.createQueue(targetName);
    // A refusal must come before the source counts a delivery.
    target.createProducer(destination).close();
    var from = new Transfer.Source(queue.getQueueName(), source, consumer);
    return new Transfer(from, target, (original, copy) -> destination, options, report);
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
    report.doubtNameIfEmpty();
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
    if (Transfer.timeToLive(message).isEmpty()) {
      report.countExpired();
      return;
    }
    Transfer.copyOf(message, options.copier());
    report.countMoved(ActiveMqExtensions.identity(message) != null);
    report.progress("checked");
  }
}
