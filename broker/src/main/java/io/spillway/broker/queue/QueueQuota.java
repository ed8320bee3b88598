package io.spillway.broker.queue;

import io.spillway.config.QueueSettings;
import io.spillway.config.WhenFull;
import org.jspecify.annotations.Nullable;

/** The limits of one queue, as its senders meet them. Guarded by that queue's monitor. */
public final class QueueQuota {
  private final MessageQueue queue;
  private final QueueSettings settings;
  private final Capacity capacity;
  private int pins;

  QueueQuota(MessageQueue queue) {
    this.queue = queue;
    this.settings = queue.settings();
    this.capacity = queue.contents.capacity;
  }

  public boolean hasLimit() {
    return settings.maxMessages() != Long.MAX_VALUE || settings.maxBytes() != Long.MAX_VALUE;
  }

  /** Returns the limit that this load would exceed even in an empty queue; null if none. */
  public @Nullable String limitBelow(Load load) {
    return Capacity.exceededBy(settings, load);
  }

  /** Reserves room. If there is none, joins the line and returns the limit that is in the way. */
  public @Nullable String tryReserve(QuotaTicket ticket, Load need) {
    synchronized (queue) {
      String obstacle = queue.isOpen() ? capacity.obstacle(ticket, need) : null;
      while (obstacle != null && settings.whenFull() == WhenFull.DROP_OLDEST && dropForRoom()) {
        obstacle = capacity.obstacle(ticket, need);
      }
      if (obstacle == null) {
        capacity.reserve(need);
      } else {
        capacity.joinLine(ticket, need);
      }
      return obstacle;
    }
  }

  /** Brings a queue that drops its oldest messages back within its limits, if it can. */
  public void trim() {
    boolean over = settings.whenFull() == WhenFull.DROP_OLDEST;
    while (over) {
      synchronized (queue) {
        over = queue.isLive() && capacity.isOverLimit() && dropForRoom();
      }
    }
  }

  private boolean dropForRoom() {
    boolean dropped = dropOldest();
    if (dropped) {
      queue
          .meter()
          .count(
              MessageEvent.DROPPED, 1, "It was the oldest in a full queue (whenFull=dropOldest).");
    }
    return dropped;
  }

  /** Reserves room whether or not there is any, for a promise made before a restart. */
  public void reserve(Load need) {
    synchronized (queue) {
      capacity.reserve(need);
    }
  }

  /**
   * Makes a change that room was reserved for, and returns how much the queue grew. The reserved
   * room shrinks by as much in the same step, so that other senders never see it taken twice.
   */
  public Load spendReserved(Runnable change) {
    synchronized (queue) {
      var before = new Load(capacity.count(), capacity.bytes());
      change.run();
      Load growth = new Load(capacity.count(), capacity.bytes()).minus(before);
      capacity.reserve(Load.NONE.minus(growth));
      return growth;
    }
  }

  public void release(Load reserved) {
    synchronized (queue) {
      capacity.release(reserved);
    }
  }

  public void leaveLine(QuotaTicket ticket) {
    synchronized (queue) {
      capacity.leaveLine(ticket);
    }
  }

  /** Keeps an operator from deleting the queue, and tells whether it is still there. */
  public boolean pin() {
    synchronized (queue) {
      pins += queue.isDeleted() ? 0 : 1;
      return !queue.isDeleted();
    }
  }

  public void unpin() {
    synchronized (queue) {
      pins--;
    }
  }

  public boolean isPinned() {
    synchronized (queue) {
      return pins > 0;
    }
  }

  /** Discards the waiting message that was sent first, and tells whether there was one. */
  public boolean dropOldest() {
    synchronized (queue) {
      while (!queue.merger.isDone()) {
        queue.merger.step();
      }
      return queue.contents.dropOldest(queue.storage.now());
    }
  }
}
