package io.spillway.admin;

import java.util.List;

/**
 * Watches and manages one broker, from {@code SpillwayConnectionFactory.createAdmin()}. Safe for
 * several threads. Every method reports failure as an {@link AdminException}.
 *
 * <p>Figures and diagnoses need the right {@code view}; messages and changes need {@code manage},
 * which includes it. What concerns one queue needs the right for its destination, and a list of
 * queues, topics or consumers leaves out the others. The rest needs it for {@code >}.
 */
public interface BrokerAdmin extends AutoCloseable {
  /** The most messages on one page. */
  int MAX_PAGE = 1000;

  /**
   * Tells why the store is not taking writes; empty if it is. It waits for no queue, and needs no
   * right, but only a user who may view something is told the details.
   */
  String problem();

  Overview overview();

  /**
   * Lists the I/O managers, the default one first. The trouble of any other holds up only its own
   * queues, and so is no {@link #problem}.
   */
  List<IoManagerInfo> ioManagers();

  /** Lists queues and subscriptions. It scans no backlog. */
  QueuePage queues(QueueQuery query);

  QueueInfo queue(QueueRef queue);

  /** Sums up the queues and subscriptions that {@link #queues} lists for this user. */
  QueueTotals totals();

  /** Lists the deepest 1,000 queues that the settings send dead letters or expired messages to. */
  QueuePage failureQueues();

  /** Lists the topics, and patterns of topics, that have subscriptions. */
  List<TopicInfo> topics();

  List<ConnectionInfo> connections();

  List<ConsumerInfo> consumers();

  /** Lists XA branches, and the sessions that have uncommitted or unacknowledged messages. */
  List<TransactionInfo> transactions();

  /**
   * Returns waiting and delayed messages in delivery order, with the start of each body. One call
   * looks at a bounded number, so a page may be short, or empty, and still have a next one.
   *
   * @param selector empty for every message
   * @param from empty for the first page, and otherwise {@link MessagePage#next}
   */
  MessagePage browse(QueueRef queue, String selector, String from, int limit);

  /**
   * Returns the first waiting or delayed message of a selection, with more of its body. The first
   * search by id in a deep queue reads it once, to build a tree.
   */
  MessageInfo find(QueueRef queue, Selection which);

  /**
   * Lists who has a queue's messages in flight: the 50 that have had them longest.
   *
   * @param holderId empty for all, and otherwise a {@link Holder#id}
   * @param limit the most messages to show of each
   */
  List<Holder> holders(QueueRef queue, String holderId, int limit);

  /** Returns a message that {@link #holders} shows, with more of its body. */
  MessageInfo findHeld(QueueRef queue, String position);

  /**
   * Groups a queue's waiting and delayed messages by where they failed and why. One call looks at a
   * bounded number.
   *
   * @param from empty for the first page, and otherwise {@link DeadLetterPage#next}
   */
  DeadLetterPage deadLetters(QueueRef queue, String from);

  /** Sends a message, as a client would. It needs the right {@code send} for the destination. */
  Sent send(Draft message);

  /** Tells what {@link #purge} would do. With a selector, it reads the whole queue. */
  Preview previewPurge(QueueRef queue, Selection which);

  /** Tells what {@link #move} would do. With a selector, it reads the whole queue. */
  Preview previewMove(QueueRef queue, Selection which, String toQueue);

  /** Tells what {@link #retry} would do. It reads the whole queue. */
  Preview previewRetry(QueueRef queue, Selection which);

  /** Stops deliveries, until {@link #resume}, across restarts too. Sends go on. */
  void pause(QueueRef queue);

  void resume(QueueRef queue);

  /** Destroys waiting and delayed messages. Those in flight or sent later are left alone. */
  Outcome purge(QueueRef queue, Selection which);

  /** Destroys a queue or durable subscription that has no consumer and nothing in flight. */
  void delete(QueueRef queue);

  /**
   * As {@link #delete}, but refused if the queue has more than so many messages, or is being sent
   * to.
   */
  void deleteIfAtMost(QueueRef queue, long messages);

  /**
   * Moves waiting and delayed messages to a named queue, which is created if need be. Spaces around
   * the name are dropped, unless a queue has that very name. After a crash each persistent message
   * is in exactly one of the two.
   */
  Outcome move(QueueRef queue, Selection which, String toQueue);

  /** Moves dead letters back, as {@link #move} does, each to where it failed. */
  Outcome retry(QueueRef queue, Selection which);

  /**
   * Lists the jobs that send messages by a cron line or at a period, in pages as {@link #browse}
   * does. A job's {@code messageId} is its id, and {@code delayedUntil} is when it next fires. Jobs
   * for destinations that the user does not manage are left out.
   */
  MessagePage jobs(String selector, String from, int limit);

  /** Counts the jobs that {@link #jobs} would list. */
  long countJobs(String selector);

  /**
   * Ends the jobs that {@link #jobs} would list. Copies that have been sent stay in their queues.
   *
   * @param selector empty for every job
   */
  Outcome cancelJobs(String selector);

  /** Ends one job, by its id: the {@code scheduledJobId} of its copies. */
  default Outcome cancelJob(String jobId) {
    return cancelJobs(Selection.withId(jobId).selector());
  }

  /** Closes a connection. Its unacknowledged messages return with no delivery attempt counted. */
  void closeConnection(long connectionId);

  /** Commits or rolls back a prepared XA branch, named as in {@link #transactions}. */
  void decide(String xid, boolean commit);

  /** Makes the broker forget a branch that was decided by hand, if its manager never will. */
  void forget(String xid);

  /**
   * Copies the store to a new or empty directory, given as an absolute path on the broker's host.
   * If a large body is damaged, it completes the copy without that body, and then throws.
   */
  Backup makeBackup(String directory);

  /** As {@link #makeBackup}, for a caller with no use for its answer. */
  default void backup(String directory) {
    makeBackup(directory);
  }

  @Override
  void close();
}
