package io.spillway.server.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Holds what the processes report against the ledger and the budgets. Guarded by its monitor. */
final class Findings implements Consumer<Event> {
  private static final long MB = 1 << 20;
  private static final long INDEX_ENTRY_BYTES = 40;

  /** The queues' figures leave out what the two senders have not committed, which is live too. */
  private static final long UNCOMMITTED_BYTES = 2 * 17 * MB;

  /** When consumers drain a backlog, its space returns a little later. */
  private static final int REPORTS_OVER_THE_BOUND = 5;

  private static final int FAULTS_KEPT = 10;

  private final List<String> faults = new ArrayList<>();
  private final Ledger ledger = new Ledger(this::fault);
  private final Map<String, Long> figures = new TreeMap<>();
  private final List<Event> milestones = new ArrayList<>();
  private int overTheBound;

  @Override
  public synchronized void accept(Event event) {
    if (event instanceof Event.Fault fault) {
      fault(fault.description());
    } else if (event instanceof Event.Tally tally) {
      figures.merge(tally.what(), tally.count(), Long::sum);
    } else if (event instanceof Event.Usage usage) {
      check(usage);
      reached(event);
    } else if (event instanceof Event.Ready || event instanceof Event.Drained) {
      reached(event);
    } else {
      ledger.record(event);
    }
  }

  private void fault(String description) {
    if (faults.size() < FAULTS_KEPT) {
      faults.add(description);
    }
    notifyAll();
  }

  private void reached(Event milestone) {
    milestones.removeIf(milestone.getClass()::isInstance);
    milestones.add(milestone);
    notifyAll();
  }

  private void check(Event.Usage usage) {
    figures.merge("most heap in MB", usage.heapBytes() / MB, Math::max);
    figures.merge("most disk in MB", usage.diskBytes() / MB, Math::max);
    figures.merge("deepest backlog", usage.messages(), Math::max);
    long live = usage.messageBytes() + usage.messages() * INDEX_ENTRY_BYTES + UNCOMMITTED_BYTES;
    overTheBound = usage.diskBytes() > 2 * live + 256 * MB ? overTheBound + 1 : 0;
    if (overTheBound == REPORTS_OVER_THE_BOUND) {
      fault("Disk use stays over its bound: " + usage);
    }
  }

  synchronized void brokerCrashed() {
    ledger.brokerCrashed();
  }

  synchronized void audit() {
    ledger.audit();
    assertNone();
  }

  /** Lets the time pass, unless there is a fault. */
  synchronized void watch(Duration time) throws InterruptedException {
    long endNanos = System.nanoTime() + time.toNanos();
    while (faults.isEmpty() && System.nanoTime() - endNanos < 0) {
      TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
    }
    assertNone();
  }

  /** Waits for an event that passes a test, and uses it up. */
  synchronized <E extends Event> E await(Class<E> kind, Predicate<E> test, Duration limit)
      throws InterruptedException {
    long endNanos = System.nanoTime() + limit.toNanos();
    while (true) {
      assertNone();
      for (Event event : milestones) {
        if (kind.isInstance(event) && test.test(kind.cast(event))) {
          milestones.remove(event);
          return kind.cast(event);
        }
      }
      assertThat(System.nanoTime() - endNanos)
          .as("Waiting for %s, with %s", kind.getSimpleName(), milestones)
          .isNegative();
      TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
    }
  }

  /** Forgets the milestones of a process that has ended. */
  synchronized void forgetMilestones() {
    milestones.clear();
  }

  synchronized void assertNone() {
    assertThat(faults).isEmpty();
  }

  synchronized Map<String, Long> figures() {
    figures.put("consumed", ledger.consumed());
    return new TreeMap<>(figures);
  }
}
