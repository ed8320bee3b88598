package io.spillway.broker.dispatch;

import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.MessageCache;
import io.spillway.broker.paging.PriorityBucket;
import io.spillway.broker.paging.QueueEntry;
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

  public boolean isAtEnd() {
    return cursor == MessageKey.NONE;
  }

  /** Looks at the next few messages, and returns those that are selected. */
  public List<Delivery> step(
      MessageCache cache, Backlog backlog, DeliveryHorizon horizon, long now) {
    PriorityBucket bucket = cache.bucketOf(cursor);
    List<QueueEntry> entries =
        bucket.ceiling(cursor) < bucket.size()
            ? nextInCache(bucket)
            : nextOnDisk(backlog, bucket, now);
    List<Delivery> selected = new ArrayList<>();
    for (QueueEntry entry : entries) {
      int deliveryCount = horizon.deliveryCount(entry);
      if (!entry.hasExpired(now)
          && (selector == null || selector.matches(entry.message(), deliveryCount))) {
        selected.add(new Delivery(backlog.queueId(), entry.key(), entry.message(), deliveryCount));
      }
    }
    return selected;
  }

  private List<QueueEntry> nextInCache(PriorityBucket bucket) {
    List<QueueEntry> entries = new ArrayList<>();
    long bytes = 0;
    for (int i = bucket.ceiling(cursor); i < bucket.size() && entries.size() < PAGE_MESSAGES; i++) {
      QueueEntry entry = bucket.get(i);
      if (!entries.isEmpty() && bytes + entry.message().size() > PAGE_BYTES) {
        break;
      }
      entries.add(entry);
      bytes += entry.message().size();
      cursor = entry.key() + 1;
    }
    return isAdmitted(bytes) ? entries : List.of();
  }

  private List<QueueEntry> nextOnDisk(Backlog backlog, PriorityBucket bucket, long now) {
    Backlog.Page page =
        bucket.isSpilled()
            ? backlog.page(Math.max(cursor, bucket.spilledFrom()), PAGE_MESSAGES, PAGE_BYTES, now)
            : new Backlog.Page(List.of(), MessageKey.NONE);
    cursor = page.nextKeyFromBucket(MessageKey.bucket(cursor));
    return isAdmitted(page.bytes()) ? backlog.load(page.entries()) : List.of();
  }

  private boolean isAdmitted(long bytes) {
    boolean admitted = bytes == 0 || admit.test(bytes);
    if (!admitted) {
      cursor = MessageKey.NONE;
    }
    return admitted;
  }
}
