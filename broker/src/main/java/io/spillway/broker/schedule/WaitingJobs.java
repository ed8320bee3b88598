package io.spillway.broker.schedule;

import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.link.WouldBlock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The due jobs that wait in line at full queues, as a remote sender does. Without a place there, a
 * job would never get room that busy senders are waiting for. They stay in flight meanwhile.
 * Guarded by the scheduler's lock.
 */
final class WaitingJobs {
  private static final int MAX_JOBS = 256;
  private static final long MAX_BYTES = 1 << 20;

  private final SendWaiter patient;
  private final SendWaiter impatient = new SendWaiter(Duration.ZERO);
  private final Runnable wakeUp;
  private final IdentityHashMap<InFlightMessage, SendWaiter> waiters = new IdentityHashMap<>();
  private final Queue<InFlightMessage> ready = new ConcurrentLinkedQueue<>();
  private long bytes;

  WaitingJobs(Duration sendTimeout, Runnable wakeUp) {
    this.patient = new SendWaiter(sendTimeout);
    this.wakeUp = wakeUp;
  }

  /** Runs a job's firing, and returns false if the job now waits for room. */
  boolean attempt(InFlightMessage job, Consumer<SendWaiter> firing) {
    SendWaiter waiter = waiters.remove(job);
    if (waiter != null) {
      bytes -= job.size();
    } else {
      waiter = waiters.size() < MAX_JOBS && bytes < MAX_BYTES ? patient.nonBlocking() : impatient;
    }
    try {
      firing.accept(waiter);
      return true;
    } catch (WouldBlock blocked) {
      waiters.put(job, waiter);
      bytes += job.size();
      blocked.whenReady(
          () -> {
            ready.add(job);
            wakeUp.run();
          });
      return false;
    } finally {
      waiter.endAttempt();
    }
  }

  /** Returns a job that is worth another {@link #attempt}, if there is one. */
  @Nullable InFlightMessage nextReady() {
    InFlightMessage job = ready.poll();
    while (job != null && !waiters.containsKey(job)) {
      job = ready.poll();
    }
    return job;
  }

  /** Gives up every place in line, and returns the jobs, which are still in flight. */
  List<InFlightMessage> leaveLines() {
    List<InFlightMessage> jobs = new ArrayList<>(waiters.keySet());
    waiters.values().forEach(SendWaiter::endAttempt);
    waiters.clear();
    bytes = 0;
    return jobs;
  }
}
