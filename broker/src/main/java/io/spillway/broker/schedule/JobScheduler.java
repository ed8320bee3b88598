package io.spillway.broker.schedule;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.RateLimitedWarning;
import io.spillway.broker.transaction.RoutedMessage;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.config.Printable;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Scheduler;
import java.security.SecureRandom;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes jobs in, and fires those that fall due. A firing is one commit that removes the job, sends
 * its copy and stores its next state, so a crash neither loses nor repeats it. The scheduler's
 * thread starts with the first job, and never blocks: jobs wait for room in {@link WaitingJobs}.
 */
public final class JobScheduler implements MessageRouter.JobIntake, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobScheduler.class);

  /** So many firings share one sync. */
  private static final int BATCH_JOBS = 256;

  private static final long BATCH_BYTES = 1 << 20;
  private static final long SCAN_STEPS = 64;
  private static final long MIN_RETRY_MILLIS = 1000;
  private static final long MAX_RETRY_MILLIS = 60_000;

  private final MessageRouter router;
  private final Storage storage;
  private final SendRoutes routes;
  private final MessageQueue jobs;
  private final QueueConsumer consumer = new QueueConsumer(0, null, false, this::wake);
  private final AtomicLong lastCopy = new AtomicLong();
  private final RateLimitedWarning late =
      new RateLimitedWarning(LOG, "Scheduled job {} for {} is late, and will be tried again. {}");

  /**
   * Held for each batch of firings. Whenever it is free, every job is in the queue, once, or is
   * waiting for room. It comes before any queue's monitor, and is fair so that an operator gets a
   * turn.
   */
  private final Lock firing = new ReentrantLock(true);

  private final List<Cancellation> cancellations = new ArrayList<>(); // Guarded by firing.
  private final WaitingJobs waiting; // Likewise.
  private boolean unsynced; // Likewise.
  private volatile Scheduler.@Nullable Worker worker; // Written under this object's monitor.
  private long idOrigin; // Written before the worker is.
  private boolean closed; // Guarded by this.

  /**
   * Keeps jobs from firing while an operator's scan removes them. A job that fired would get a new
   * place in the queue, where the scan does not look.
   */
  public final class Cancellation implements AutoCloseable {
    private final Predicate<EncodedMessage> unwanted;
    private final AtomicLong caught = new AtomicLong();

    private Cancellation(Predicate<EncodedMessage> unwanted) {
      this.unwanted = unwanted;
    }

    /** Returns how many jobs fell due meanwhile, and were removed instead of fired. */
    public long caught() {
      return caught.get();
    }

    @Override
    public void close() {
      firing.lock();
      try {
        cancellations.remove(this);
      } finally {
        firing.unlock();
      }
    }
  }

  /** Takes over the hidden queue of jobs. */
  public JobScheduler(MessageRouter router, MessageQueue jobs) {
    this.router = router;
    this.storage = router.storage();
    this.routes = router.routes();
    this.jobs = jobs;
    this.waiting = new WaitingJobs(router.settings().sendTimeout(), this::wake);
  }

  /** Starts the thread if any job is stored. A prepared XA branch may be about to add one. */
  public void resume(boolean hasPreparedBranches) {
    if (jobs.statistics().depth() > 0 || hasPreparedBranches) {
      start();
    }
  }

  private synchronized void start() {
    if (worker == null && !closed) {
      idOrigin = new SecureRandom().nextLong();
      jobs.addConsumer(consumer);
      worker = storage.scheduler().start("spillway-scheduler", this::step);
      wake();
    }
  }

  private void wake() {
    Scheduler.Worker started = worker;
    if (started != null) {
      started.wake();
    }
  }

  private CompactId newId() {
    return new CompactId(idOrigin, lastCopy.incrementAndGet());
  }

  /** Returns the hidden queue. Scan it only within {@link #betweenFirings} or a cancellation. */
  public MessageQueue queue() {
    return jobs;
  }

  @Override
  public RoutedMessage accept(Address destination, EncodedMessage message, Client sender) {
    Address checked = routes.fixedFor(destination, sender);
    if (worker == null) {
      start();
    }
    try {
      Job job = Job.of(routes.asSentBy(sender.user(), message));
      return RoutedMessage.of(job.firstState(checked, this::newId, storage.now()), List.of(jobs));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw BrokerErrors.invalidMessage("Cannot schedule the message. " + e.getMessage());
    }
  }

  /** Does something short while no job is on its way from one place in the queue to another. */
  public <T> T betweenFirings(Supplier<T> action) {
    firing.lock();
    try {
      awaitFirings();
      giveBackWaiting();
      return action.get();
    } finally {
      firing.unlock();
    }
  }

  /** From now until the result is closed, removes the jobs that pass a test when they fall due. */
  public Cancellation cancelWhenDue(Predicate<EncodedMessage> unwanted) {
    return betweenFirings(
        () -> {
          var cancellation = new Cancellation(unwanted);
          cancellations.add(cancellation);
          return cancellation;
        });
  }

  private long step() {
    firing.lock();
    try {
      awaitFirings(); // If the last sync failed, no more firings may pile up behind it.
      long waitMillis = fireBatch();
      awaitFirings();
      return waitMillis;
    } finally {
      firing.unlock();
    }
  }

  private void giveBackWaiting() {
    waiting.leaveLines().forEach(job -> jobs.inFlight().giveBack(List.of(job), false));
  }

  private void awaitFirings() {
    if (unsynced) {
      storage.log().sync();
      unsynced = false;
    }
  }

  /** Returns how long to wait before the next batch. */
  private long fireBatch() {
    long bytes = 0;
    for (int count = 0; count < BATCH_JOBS && bytes < BATCH_BYTES; count++) {
      InFlightMessage due = waiting.nextReady();
      try {
        due = due != null ? due : jobs.take(consumer, Want.WAITING, size -> true, SCAN_STEPS);
      } catch (WouldBlock e) {
        return 0;
      }
      if (due == null) {
        return Scheduler.UNTIL_WOKEN;
      }
      if (!settle(due)) {
        return MIN_RETRY_MILLIS;
      }
      bytes += due.size();
    }
    return 0;
  }

  /**
   * Takes a job out of flight, or has it wait for room. Returns false if no job can fire just now.
   */
  private boolean settle(InFlightMessage due) {
    boolean settled = false;
    try {
      RuntimeException refusal = attempt(due);
      if (refusal != null) {
        EncodedMessage job = due.entry().message();
        late.log(storage.now(), idOf(job), nameOf(job), refusal.getMessage());
        // At the disk's floor every job would fail, and putting each off would take more disk.
        if (storage.diskFloor().isBlockingSends()) {
          return false;
        }
        jobs.inFlight().postpone(due, retryTimeOf(job));
      }
      settled = true;
      return true;
    } finally {
      if (!settled) {
        jobs.inFlight().giveBack(List.of(due), false);
      }
    }
  }

  /** Returns why nothing could be done; null if the job has been dealt with. */
  private @Nullable RuntimeException attempt(InFlightMessage due) {
    try {
      unsynced |= waiting.attempt(due, waiter -> cancelOrFire(due, waiter));
      return null;
    } catch (RuntimeException e) {
      return e;
    }
  }

  private void cancelOrFire(InFlightMessage due, SendWaiter waiter) {
    EncodedMessage job = due.entry().message();
    Cancellation cancellation =
        cancellations.stream().filter(each -> each.unwanted.test(job)).findFirst().orElse(null);
    if (cancellation != null) {
      router.fire(due, null, List.of(), waiter);
      cancellation.caught.incrementAndGet();
    } else {
      fire(due, waiter);
    }
  }

  private void fire(InFlightMessage due, SendWaiter waiter) {
    Job job = Job.of(due.entry().message());
    Address deleted = routes.deletedMemberOf(job.message().destination());
    if (deleted == null) {
      long now = storage.now();
      router.fire(due, job.copy(newId(), now), job.nextStates(now), waiter);
    } else {
      router.fire(due, null, List.of(), waiter);
      String reason = "It has been deleted, which ends scheduled job " + idOf(job.message()) + ".";
      router.destinations().count(MessageEvent.DROPPED, deleted, 1, reason);
    }
  }

  /**
   * The later a job is, the less often it is tried, so that a queue that stays full costs little.
   */
  private long retryTimeOf(EncodedMessage job) {
    long now = storage.now();
    long waitMillis = Math.min(MAX_RETRY_MILLIS, (now - job.deliveryTime()) / 10);
    return now + Math.max(MIN_RETRY_MILLIS, waitMillis);
  }

  private static String idOf(EncodedMessage job) {
    return Printable.quote(String.valueOf(job.messageId()));
  }

  private static String nameOf(EncodedMessage job) {
    return Printable.quote(job.destination().name());
  }

  /** Waits for the batch under way, and fires no more. */
  @Override
  public void close() {
    Scheduler.Worker started;
    synchronized (this) {
      closed = true;
      started = worker;
    }
    if (started != null) {
      started.close();
    }
    firing.lock();
    try {
      giveBackWaiting();
    } finally {
      firing.unlock();
    }
  }
}
