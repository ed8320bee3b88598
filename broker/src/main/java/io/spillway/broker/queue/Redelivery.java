package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.store.command.Command;
import io.spillway.store.command.ReturnMessageCommand;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** What becomes of messages that are given back to one queue. */
final class Redelivery {
  private final Contents contents;
  private final QueueSettings settings;

  Redelivery(Contents contents, QueueSettings settings) {
    this.contents = contents;
    this.settings = settings;
  }

  /** Puts messages back in their places, with one more attempt used up if they were seen. */
  void giveBack(List<InFlightMessage> messages, boolean seen, long now) {
    Set<StorageTier> unrecorded = EnumSet.noneOf(StorageTier.class);
    for (StorageTier tier : seen ? contents.backlog.tiers() : List.<StorageTier>of()) {
      if (!record(tier, messages, now)) {
        unrecorded.add(tier);
      }
    }
    // Last first, since the front of a lane is cheap to add to.
    for (int i = messages.size() - 1; i >= 0; i--) {
      QueueEntry entry = messages.get(i).entry();
      int deliveries = entry.deliveries() + (seen ? 1 : 0);
      contents.settle(messages.get(i));
      contents.place(
          new QueueEntry(entry.key(), entry.message(), deliveries, entry.tier()),
          seen && !unrecorded.contains(entry.tier()) ? notBefore(deliveries, now) : 0);
    }
    contents.head.trim();
    contents.consumers.wakeOne();
  }

  /** Tells whether it could. If not, the messages still go back, but a store cannot delay them. */
  private boolean record(StorageTier tier, List<InFlightMessage> messages, long now) {
    List<Command> returns = new ArrayList<>();
    for (InFlightMessage taken : messages) {
      QueueEntry entry = taken.entry();
      if (entry.tier() == tier) {
        int deliveries = entry.deliveries() + 1;
        returns.add(
            new ReturnMessageCommand(
                contents.backlog.queueId(), entry.key(), deliveries, notBefore(deliveries, now)));
      }
    }
    try {
      if (!returns.isEmpty()) {
        contents.backlog.definedIn(tier).commitReturns(returns);
      }
      return true;
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Redelivery.class)
          .warn("{} could not save a delivery count. {}", contents.queue, e.getMessage());
      return false;
    }
  }

  private long notBefore(int deliveries, long now) {
    if (settings.redeliveryDelay().isZero()) {
      return 0;
    }
    double millis =
        settings.redeliveryDelay().toMillis()
            * Math.pow(settings.redeliveryMultiplier(), deliveries - 1);
    return now + (long) Math.min(millis, (double) settings.maxRedeliveryDelay().toMillis());
  }
}
