package io.spillway.server.soak;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Received;
import io.spillway.server.soak.Event.Sent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Finds lost, doubled, torn, reordered and unflagged messages. A unit of work whose outcome nobody
 * saw is decided by what becomes of its messages, and all of them must then agree. Guarded by its
 * caller.
 */
final class Ledger {
  /** How long a busy server may take to read an acknowledgement from its socket. */
  private static final long READ_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final class Unit {
    final long id;
    final long position;
    final int crashesBefore;
    final List<Received> received;
    Boolean committed;

    Unit(long id, long position, int crashesBefore, List<Received> received) {
      this.id = id;
      this.position = position;
      this.crashesBefore = crashesBefore;
      this.received = received;
    }
  }

  /** A message that may be in the broker. */
  private static final class Entry {
    final Sent sent;
    final Unit sender;
    final List<Unit> receivers = new ArrayList<>(0);
    boolean delivered;

    Entry(Sent sent, Unit sender) {
      this.sent = sent;
      this.sender = sender;
    }
  }

  private record Place(long position, long id) {}

  private record Unread(long unit, long sentNanos) {}

  private final Consumer<String> faults;
  private final Map<Copy, Entry> entries = new HashMap<>();
  private final Map<Long, Unit> attempts = new HashMap<>();
  private final Map<String, Place> sequences = new HashMap<>();
  private final Deque<Unread> unread = new ArrayDeque<>();
  private long position;
  private int crashes;
  private long consumed;

  Ledger(Consumer<String> faults) {
    this.faults = faults;
  }

  long consumed() {
    return consumed;
  }

  void record(Event event) {
    if (event instanceof Event.Attempt attempt) {
      var unit = new Unit(attempt.unit(), position, crashes, attempt.received());
      position += attempt.received().size();
      attempts.put(unit.id, unit);
      attempt.sent().forEach(sent -> entries.put(sent.copy(), new Entry(sent, unit)));
      unit.received.forEach(received -> taken(received.copy(), unit));
    } else if (event instanceof Event.Outcome outcome) {
      decide(attempts.remove(outcome.unit()), outcome.committed(), "its caller was told so");
    } else if (event instanceof Event.AcknowledgementSent sent) {
      unread.add(new Unread(sent.unit(), System.nanoTime()));
      while (System.nanoTime() - unread.element().sentNanos() > READ_NANOS) {
        decide(attempts.remove(unread.remove().unit()), true, "it was acknowledged automatically");
      }
    } else if (event instanceof Event.LinkCut) {
      unread.clear();
    } else if (event instanceof Event.FirstDelivery first) {
      firstDelivery(entries.get(first.copy()));
    }
  }

  /** Non-persistent messages may be gone. Call it both before the kill and after the restart. */
  void brokerCrashed() {
    crashes++;
    unread.clear();
  }

  private void firstDelivery(Entry entry) {
    if (entry != null) {
      if (entry.delivered) {
        faults.accept(entry.sent + " came twice without the redelivered flag.");
      }
      entry.delivered = true;
    }
  }

  private void taken(Copy copy, Unit receiver) {
    Entry entry = entries.get(copy);
    if (entry == null) {
      decide(receiver, false, copy + " is consumed already, or was never committed");
    } else {
      entry.receivers.add(receiver);
      decide(entry.sender, true, copy + " has been delivered");
    }
  }

  private void decide(Unit unit, boolean committed, String reason) {
    if (unit.committed == null) {
      unit.committed = committed;
      for (int i = 0; committed && i < unit.received.size(); i++) {
        consume(unit, i);
      }
    } else if (unit.committed != committed) {
      faults.accept(
          "Unit %x, which took %s, both committed and did not. %s, since %s."
              .formatted(
                  unit.id,
                  unit.received.stream().limit(3).toList(),
                  committed ? "It did" : "It did not",
                  reason));
    }
  }

  private void consume(Unit unit, int index) {
    Received received = unit.received.get(index);
    Entry entry = entries.remove(received.copy());
    if (entry == null) {
      faults.accept(received + " was consumed twice.");
      return;
    }
    consumed++;
    for (Unit other : entry.receivers) {
      if (other != unit) {
        decide(other, false, "another unit consumed " + received);
      }
    }
    if (!received.sequence().isEmpty()) {
      var place = new Place(unit.position + index, received.copy().id());
      Place other = sequences.put(received.sequence(), place);
      if (other != null && place.position() > other.position() != place.id() > other.id()) {
        faults.accept(received + " and message " + other.id() + " came out of order.");
      }
    }
  }

  /** The broker is empty, so whatever was committed has been consumed. Starts afresh. */
  void audit() {
    boolean learnt = true;
    while (learnt) {
      learnt = false;
      for (Entry entry : List.copyOf(entries.values())) {
        Unit last =
            entry.receivers.stream()
                .filter(unit -> unit.committed == null)
                .reduce(null, (first, second) -> second);
        if (isOwed(entry) && last != null) {
          decide(last, true, entry.sent + " is gone");
          learnt = true;
        }
      }
    }
    List<Sent> lost = entries.values().stream().filter(this::isOwed).map(e -> e.sent).toList();
    if (!lost.isEmpty()) {
      faults.accept(lost.size() + " were lost, such as " + lost.stream().limit(10).toList());
    }
    entries.clear();
    attempts.clear();
    sequences.clear();
    unread.clear();
  }

  private boolean isOwed(Entry entry) {
    return Boolean.TRUE.equals(entry.sender.committed)
        && !entry.sent.expendable()
        && (entry.sent.persistent() || entry.sender.crashesBefore == crashes);
  }
}
