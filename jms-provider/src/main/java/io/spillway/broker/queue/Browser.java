package io.spillway.broker.queue;

import io.spillway.link.Delivery;
import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cursor over one queue's waiting messages. It takes nothing and holds nothing. */
public final class Browser {
  private static final int PAGE_MESSAGES = 256;
  private static final int PAGE_BYTES = 512 << 10;

  private final @Nullable Selector selector;
  private long cursor;

  public Browser(@Nullable Selector selector) {
    this(selector, 0);
  }

  /** Starts at a key, so that a client can keep the place between pages. */
  public Browser(@Nullable Selector selector, long fromKey) {
    this.selector = selector;
    this.cursor = MessageKey.lane(fromKey) < MessageKey.LANES ? fromKey : MessageKey.NONE;
  }

  boolean isAtEnd() {
    return cursor == MessageKey.NONE;
  }

  /** Looks at the next few messages, and returns those that are selected. */
  List<Delivery> step(Contents contents, long now) {
    int number = MessageKey.lane(cursor);
    Lane lane = contents.head.lane(number);
    List<QueueEntry> entries = new ArrayList<>();
    for (int i = lane.ceiling(cursor); i < lane.size() && entries.size() < PAGE_MESSAGES; i++) {
      entries.add(lane.get(i));
      cursor = lane.get(i).key() + 1;
    }
    if (entries.isEmpty()) {
      Backlog.Page page =
          lane.isSpilled()
              ? contents.backlog.page(
                  Math.max(cursor, lane.spilledFrom), PAGE_MESSAGES, PAGE_BYTES, now)
              : new Backlog.Page(List.of(), MessageKey.NONE);
      entries = contents.backlog.load(page.entries());
      cursor = page.nextKeyFromLane(number);
    }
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
}
