package io.spillway.admin;

import java.util.Set;

/**
 * Which queues and subscriptions to list.
 *
 * @param contains part of the destination's or subscription's name, or of the client id, in any
 *     case; empty for all
 */
public record QueueQuery(
    String contains, Set<QueueInfo.Kind> kinds, Order order, int offset, int limit) {
  /** The most queues on one page. */
  public static final int MAX_LIMIT = 10_000;

  /** What comes first. */
  public enum Order {
    DEPTH,
    NAME,
    /** Those whose diagnosis has a problem, and then the deepest. */
    PROBLEMS
  }

  public QueueQuery {
    kinds = Set.copyOf(kinds);
    if (offset < 0 || limit < 1 || limit > MAX_LIMIT) {
      throw new AdminException(
          AdminException.Reason.BAD_REQUEST,
          "A list of queues needs an offset of 0 or more, and a limit from 1 to "
              + MAX_LIMIT
              + ".");
    }
  }

  /** Asks for the deepest, of any kind. */
  public static QueueQuery deepest(int limit) {
    return new QueueQuery("", Set.of(QueueInfo.Kind.values()), Order.DEPTH, 0, limit);
  }
}
