package io.spillway.metrics;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The table of metrics. Those that start with {@code QUEUE_} have a series for each queue. */
public enum Metric {
  HEALTHY(Kind.PLAIN, "1 while the store takes writes, and otherwise 0."),
  PROBLEM(Kind.PLAIN, "1, with the reason as a label, while the broker is not healthy."),
  UPTIME(Kind.SECONDS, "Time since the broker started."),
  QUEUES(Kind.PLAIN, "Queues and subscriptions, temporary ones included."),
  QUEUES_UNREPORTED(Kind.PLAIN, "Queues and durable subscriptions beyond the limit on series."),
  MESSAGES_STORED(Kind.PLAIN, "Messages that are not yet acknowledged."),
  MESSAGES_SIZE(Kind.BYTES, "The size of the messages that are not yet acknowledged."),
  MESSAGES_IN_FLIGHT(Kind.PLAIN, "Messages that are taken and not settled."),
  MESSAGES_ADDED(Kind.COUNTER, "Messages that have entered a queue."),
  MESSAGES_REMOVED(Kind.COUNTER, "Messages acknowledged, expired, dropped, moved or purged."),
  MESSAGES_EXPIRED(Kind.COUNTER, "Messages whose time to live ran out."),
  MESSAGES_DEAD_LETTERED(Kind.COUNTER, "Messages moved to a dead-letter queue."),
  MESSAGES_REDELIVERED(Kind.COUNTER, "Returns to a queue after a failed attempt."),
  MESSAGES_DROPPED(Kind.COUNTER, "Messages dropped to make room, or as duplicates."),
  MESSAGES_REFUSED(Kind.COUNTER, "Messages whose send or commit failed."),
  CONNECTIONS(Kind.PLAIN, "Open connections."),
  CONSUMERS(Kind.PLAIN, "Open consumers."),
  PROTOCOL_CONNECTIONS(Kind.PLAIN, "Open connections that speak a protocol."),
  PROTOCOL_PREFETCHED(Kind.PLAIN, "Messages sent over a protocol ahead of their applications."),
  BRANCHES_IN_DOUBT(Kind.PLAIN, "XA branches that are prepared, or decided and not forgotten."),
  JOBS(Kind.PLAIN, "Jobs that are scheduled by a cron line or a period."),
  MEMORY_USED(Kind.BYTES, "How much of memoryLimit is in use."),
  MEMORY_LIMIT(Kind.BYTES, "The setting memoryLimit."),
  DISK_FREE(Kind.BYTES, "Free space on the volume of the data directory."),
  DISK_FLOOR(Kind.BYTES, "The setting diskFloor, below which sends are refused."),
  BODY_FILES(Kind.PLAIN, "Body files that messages point to."),
  BODY_FILES_SIZE(Kind.BYTES, "The size of the bodies in those files."),
  IO_MANAGER_WORKING(
      Kind.PLAIN, "1 while the manager's queues can use its volume, and otherwise 0."),
  IO_MANAGER_STALLED(Kind.PLAIN, "1 while the manager's volume does not answer, and otherwise 0."),
  IO_MANAGER_DISK_FREE(Kind.BYTES, "Free space on the manager's volume."),
  IO_MANAGER_DISK_FLOOR(Kind.BYTES, "The manager's diskFloor."),
  IO_MANAGER_SPILLED_MESSAGES(Kind.PLAIN, "Messages in the manager's spill files."),
  QUEUE_DEPTH(Kind.PLAIN, "Messages not yet acknowledged, those in flight and delayed included."),
  QUEUE_SIZE(Kind.BYTES, "The size of those messages."),
  QUEUE_IN_FLIGHT(Kind.PLAIN, "Messages that are taken and not settled."),
  QUEUE_DELAYED(Kind.PLAIN, "Messages that are not yet due."),
  QUEUE_MEMORY(Kind.BYTES, "What the queue's messages count for against memoryLimit."),
  QUEUE_SPILLED(Kind.BYTES, "The size of the messages that are on disk only."),
  QUEUE_OLDEST_AGE(Kind.SECONDS, "How long the oldest waiting message has been due."),
  QUEUE_CONSUMERS(Kind.PLAIN, "Open consumers."),
  QUEUE_ADDED(Kind.COUNTER, "Messages that have entered the queue."),
  QUEUE_REMOVED(Kind.COUNTER, "Messages acknowledged, expired, dropped, moved or purged."),
  QUEUE_EXPIRED(Kind.COUNTER, "Messages whose time to live ran out."),
  QUEUE_DEAD_LETTERED(Kind.COUNTER, "Messages moved to a dead-letter queue."),
  QUEUE_REDELIVERED(Kind.COUNTER, "Returns to a queue after a failed attempt."),
  QUEUE_DROPPED(Kind.COUNTER, "Messages dropped to make room, or as duplicates."),
  QUEUE_REFUSED(Kind.COUNTER, "Messages whose send or commit failed."),
  QUEUE_FILL(Kind.RATIO, "The share of maxMessages or maxBytes in use, for a queue with either."),
  QUEUE_ROLE(Kind.PLAIN, "1 if the settings send dead letters, or expired messages, to the queue."),
  QUEUE_PROBLEM(Kind.PLAIN, "1 for each cause in the diagnosis that needs somebody to act.");

  private enum Kind {
    PLAIN,
    COUNTER,
    BYTES,
    SECONDS,
    RATIO
  }

  private final Kind kind;
  private final String meaning;

  Metric(Kind kind, String meaning) {
    this.kind = kind;
    this.meaning = meaning;
  }

  /** Returns its name in Micrometer's form, such as {@code spillway.queue.depth}. */
  public String meterName() {
    return "spillway." + name().toLowerCase(Locale.ROOT).replace('_', '.');
  }

  public boolean isCounter() {
    return kind == Kind.COUNTER;
  }

  public @Nullable String unit() {
    return kind == Kind.PLAIN || isCounter() ? null : kind.name().toLowerCase(Locale.ROOT);
  }

  public String meaning() {
    return meaning;
  }
}
