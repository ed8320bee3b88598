package io.spillway.broker.queue;

import io.spillway.link.Delivery;
import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A cursor over one queue's waiting messages. It takes nothing and holds nothing. */
public final class Browser {
  private static final int PAGE_MESSAGES = 256;
  private static final int PAGE_BYTES = 512 << 10;

  private final @Nullable Selector selector;
  private final LongPredicate admit;
  private long cursor;

  public Browser(@Nullable Selector selector) {
    this(selector, 0, bytes -> true);
  }

  public Browser(@Nullable Selector selector, long fromKey) {
    this(selector, fromKey, bytes -> true);
  }

  /**
   * Starts at a key, so that a client can keep the place between pages.
   *
   * @param admit asked with the bytes of each page before it is read. A no ends the browser.
   */
  public Browser(@Nullable Selector selector, long fromKey, LongPredicate admit) {
    this.admit = admit;
    this.selector = selector;
    this.cursor = MessageKey.bucket(fromKey) < MessageKey.BUCKETS ? fromKey : MessageKey.NONE;
  }

  boolean isAtEnd() {
    return cursor == MessageKey.NONE;
  }

  /** Looks at the next few messages, and returns those that are selected. */
  List<Delivery> step(Contents contents, long now) {
    PriorityBucket lane = contents.head.laneOf(cursor);
    List<QueueEntry> entries =
        lane.ceiling(cursor) < lane.size() ? nextInHead(lane) : nextOnDisk(contents, lane, now);
    List<Delivery> selected = new ArrayList<>();
    for (QueueEntry entry : entries) {
      int deliveryCount = contents.horizon.deliveryCount(entry);
      if (!entry.hasExpired(now)
          && (selector == null || selector.matches(entry.message(), deliveryCount))) {
        selected.add(
            new Delivery(contents.backlog.queueId(), entry.key(), entry.message(), deliveryCount));
      }
    }
    return selected;
  }

  private List<QueueEntry> nextInHead(PriorityBucket lane) {
    List<QueueEntry> entries = new ArrayList<>();
    long bytes = 0;
    for (int i = lane.ceiling(cursor); i < lane.size() && entries.size() < PAGE_MESSAGES; i++) {
      QueueEntry entry = lane.get(i);
      if (!entries.isEmpty() && bytes + entry.message().size() > PAGE_BYTES) {
        break;
      }
      entries.add(entry);
      bytes += entry.message().size();
      cursor = entry.key() + 1;
    }
    return isAdmitted(bytes) ? entries : List.of();
  }

  private List<QueueEntry> nextOnDisk(Contents contents, PriorityBucket lane, long now) {
    Backlog.Page page =
        lane.isSpilled()
            ? contents.backlog.page(
                Math.max(cursor, lane.spilledFrom), PAGE_MESSAGES, PAGE_BYTES, now)
            : new Backlog.Page(List.of(), MessageKey.NONE);
    cursor = page.nextKeyFromLane(MessageKey.bucket(cursor));
    return isAdmitted(page.bytes()) ? contents.backlog.load(page.entries()) : List.of();
  }

  private boolean isAdmitted(long bytes) {
    boolean admitted = bytes == 0 || admit.test(bytes);
    if (!admitted) {
      cursor = MessageKey.NONE;
    }
    return admitted;
  }
}
