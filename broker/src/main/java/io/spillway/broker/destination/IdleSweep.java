package io.spillway.broker.destination;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.MessageEvent;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the queues and subscriptions whose {@code deleteWhenIdle} is up. The monitor runs it. */
public final class IdleSweep {
  private static final Logger LOG = LoggerFactory.getLogger(IdleSweep.class);
  private static final long CHECK_MILLIS = 1000;

  private final QueueDeletion deletion;
  private final IdleQueues idle;
  private long checkedAtMillis;

  public IdleSweep(Destinations destinations) {
    this.deletion = destinations.deletion();
    this.idle = destinations.idle();
  }

  public void run(long now) {
    if (Math.abs(now - checkedAtMillis) < CHECK_MILLIS) {
      return;
    }
    checkedAtMillis = now;
    List<MessageQueue> due = idle.findDue(now);
    try {
      if (!due.isEmpty() && deletion.awaitSubmittedSends()) {
        due.forEach(this::delete);
      }
    } catch (RuntimeException e) {
      // Only the store can fail here, and it reports that by itself.
      LOG.debug("Idle queues are kept until the store works again", e);
    }
  }

  private void delete(MessageQueue queue) {
    long backlog = queue.statistics().depth();
    if (!deletion.deleteIfIdle(queue)) {
      return;
    }
    if (backlog > 0) {
      LOG.warn(
          "{} was abandoned, and has been deleted with its {} message(s) (deleteWhenIdle)",
          queue,
          backlog);
      queue
          .counters()
          .count(MessageEvent.DROPPED, backlog, "Its subscription was abandoned (deleteWhenIdle).");
    } else {
      LOG.info("{} was idle, and has been deleted (deleteWhenIdle)", queue);
    }
  }
}
