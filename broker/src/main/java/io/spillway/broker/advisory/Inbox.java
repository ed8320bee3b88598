package io.spillway.broker.advisory;

import java.util.ArrayList;
import java.util.List;

/** The events that wait for the publisher, up to a size. Guarded by {@link Advisories}. */
final class Inbox {
  private static final long MAX_BYTES = Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64);
  private static final int EVENT_BYTES = 256;

  private List<Event> events = new ArrayList<>();
  private long bytes;
  private long lost;
  private boolean lostChanges;

  /**
   * All that has been waiting.
   *
   * @param lost how many further events there was no room for
   */
  record Batch(List<Event> events, long lost) {}

  /** Drops all events, for a first subscriber or after the last, and begins with a census. */
  void restart(List<Subject> subjects) {
    take();
    add(new Event.Census(subjects));
  }

  /** Adds an event that must not be lost. */
  void add(Event event) {
    events.add(event);
  }

  void offer(Subject subject, boolean added) {
    // The event may be all that keeps its subject in the heap.
    lostChanges |= !offer(new Event.Change(subject, added), 2L * charactersIn(subject));
  }

  boolean offer(Event event, long extraBytes) {
    if (bytes >= MAX_BYTES) {
      lost++;
      return false;
    }
    bytes += EVENT_BYTES + extraBytes;
    add(event);
    return true;
  }

  private static long charactersIn(Subject subject) {
    if (subject instanceof Subject.Consumer consumer) {
      return (long) consumer.spec().source().name().length()
          + String.valueOf(consumer.spec().selector()).length();
    } else if (subject instanceof Subject.Producer producer) {
      return producer.destination().name().length();
    } else if (subject instanceof Subject.Destination destination) {
      return destination.address().name().length();
    } else if (subject instanceof Subject.Connection connection) {
      return String.valueOf(connection.client().clientId()).length();
    }
    return ((Subject.TopicUse) subject).topic().name().length();
  }

  boolean hasLostChanges() {
    return lostChanges;
  }

  Batch take() {
    var batch = new Batch(events, lost);
    events = new ArrayList<>();
    bytes = 0;
    lost = 0;
    lostChanges = false;
    return batch;
  }
}
