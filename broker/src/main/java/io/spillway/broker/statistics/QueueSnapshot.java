package io.spillway.broker.statistics;

import io.spillway.admin.Traffic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that an operator is shown of one queue at one moment. Most parts are those of {@link
 * QueueInfo}.
 *
 * @param limitReached as it is set; null if there is room
 * @param reserved messages that commits have room set aside for
 * @param heldGroups the groups of the first waiting messages that have an owner, one for each owner
 * @param unreadable why the first message on disk cannot be read; null if it can
 */
public record QueueSnapshot(
    QueueStatistics statistics,
    long delayed,
    long nextDueMillis,
    long bytesSpilled,
    long oldestAgeMillis,
    boolean paused,
    Traffic traffic,
    @Nullable String limitReached,
    long reserved,
    int sendersWaiting,
    List<ConsumerState> consumers,
    List<HeldGroup> heldGroups,
    @Nullable String unreadable) {

  /**
   * A consumer.
   *
   * @param hasTurn false while an exclusive consumer is ahead of it
   * @param quietMillis since it last asked for a message
   */
  public record ConsumerState(
      long sessionId,
      String selector,
      boolean exclusive,
      int priority,
      boolean hasTurn,
      long delivered,
      long idleMillis,
      long quietMillis,
      boolean waiting,
      boolean foundNothing,
      long prefetched) {}

  /**
   * A group whose messages only one session may have.
   *
   * @param consumer null if it has closed, leaving some of them unsettled
   */
  public record HeldGroup(String name, long sessionId, @Nullable ConsumerState consumer) {}

  /** Returns how many messages a consumer could be given now. */
  public long waiting() {
    return statistics.depth() - statistics.inFlight() - delayed;
  }
}
