package io.spillway.broker.admin;

import io.spillway.admin.Counters;
import io.spillway.admin.QueueTotals;
import io.spillway.admin.Traffic;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueStatistics;
import java.util.List;

/** Adds up the figures of some queues. It diagnoses none, and so is quick for any number. */
final class QueueSums {
  private QueueSums() {}

  static QueueTotals of(List<MessageQueue> queues, long now) {
    List<QueueStatistics> all = queues.stream().map(MessageQueue::statistics).toList();
    return new QueueTotals(
        now,
        queues.size(),
        all.stream().mapToLong(QueueStatistics::depth).sum(),
        all.stream().mapToLong(QueueStatistics::bytes).sum(),
        all.stream().mapToLong(QueueStatistics::inFlight).sum(),
        all.stream().mapToInt(QueueStatistics::consumers).sum(),
        queues.stream()
            .map(queue -> queue.counters().traffic(now))
            .reduce(new Traffic(0, 0, 0, 0), QueueSums::sum),
        queues.stream()
            .map(queue -> queue.counters().events())
            .reduce(new Counters(0, 0, 0, 0, 0), QueueSums::sum));
  }

  private static Traffic sum(Traffic one, Traffic other) {
    return new Traffic(
        one.added() + other.added(),
        one.removed() + other.removed(),
        one.addedPerSecond() + other.addedPerSecond(),
        one.removedPerSecond() + other.removedPerSecond());
  }

  private static Counters sum(Counters one, Counters other) {
    return new Counters(
        one.expired() + other.expired(),
        one.deadLettered() + other.deadLettered(),
        one.redelivered() + other.redelivered(),
        one.dropped() + other.dropped(),
        one.refused() + other.refused());
  }
}
