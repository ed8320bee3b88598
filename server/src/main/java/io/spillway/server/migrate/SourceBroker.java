package io.spillway.server.migrate;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a broker tells beyond JMS, so that all of it can be moved. For one thread. */
interface SourceBroker extends Resource {
  /** An open consumer, and what to close after it. */
  record Reader(Transfer.Source source, Resource resources) {}

  /**
   * Where a dead letter or an expired message came from.
   *
   * @param destination the name that it was sent to
   * @param failedIn null if the source did not record which subscription it was
   */
  record Origin(String destination, @Nullable Backlog failedIn, String reason, long expiration) {}

  /** Lists the queues and durable subscriptions, as they are now. */
  List<Backlog> backlogs() throws JMSException;

  /** Returns a subscription's exact definition, of which a listing may show only a part. */
  Backlog.Durable define(Backlog subscription) throws JMSException;

  Reader open(Backlog backlog) throws JMSException;

  /** Makes the delayed messages in a backlog ready to be read, and tells whether it had any. */
  boolean releaseDelayed(Backlog backlog) throws JMSException;

  /** Returns null unless the message is a dead letter or has expired. */
  @Nullable Origin originOf(Backlog backlog, Message message) throws JMSException;

  /** Returns null if the broker keeps no jobs apart from its queues. */
  @Nullable ClassicScheduler scheduler() throws JMSException;

  long preparedTransactions() throws JMSException;

  static JMSException failure(String what, Exception cause) {
    JMSException failure = new JMSException(what + " " + MigrationException.describe(cause));
    failure.initCause(cause);
    return failure;
  }
}
