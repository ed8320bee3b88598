package io.spillway.harness.traffic;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.TransactionInfo;
import io.spillway.harness.history.Operation;
import io.spillway.harness.traffic.Role.Library;
import io.spillway.harness.traffic.Role.Mode;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.awaitility.core.ConditionFactory;

/** One round of mixed traffic, from empty queues to empty queues, with its history. */
public final class Traffic implements AutoCloseable {
  /** What the workers need of the servers. Without a group, only one consumer keeps the order. */
  public static final String SERVER_SETTINGS =
      """
      maxDeliveries = unlimited
      exclusive = true
      destination.grouped.exclusive = false
      destination.witnessed.exclusive = false
      bodyFileThreshold = 16KB
      largeTransactionMessages = 50
      """;

  /** Only a hang takes this long. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final int MOST_PAUSE_MILLIS = 500;

  private final List<String> urls;
  private final Queue<Operation> history = new ConcurrentLinkedQueue<>();
  private final Map<String, Integer> errors = new ConcurrentSkipListMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Worker> workers = new ArrayList<>();
  private final List<Future<Void>> running = new ArrayList<>();

  // Guarded by the monitor.
  private long hurryUntil = System.nanoTime();
  private boolean idle;
  private int resting;
  private boolean stopping;

  /** Something that needs the nodes' files to lie still, or the processors for itself. */
  public interface Task {
    void run() throws Exception;
  }

  /** Starts the workers, once the subscriptions exist. */
  public Traffic(List<String> urls, SplittableRandom random) throws JMSException {
    this.urls = urls;
    for (String subscription : Role.SUBSCRIPTIONS) {
      connect(drainOf(subscription)).close();
    }
    Role.MIX.forEach(role -> workers.add(new Worker(role, this, random.split())));
    workers.forEach(worker -> running.add(threads.submit(worker)));
  }

  public static ConditionFactory eventually(String what) {
    return await(what).atMost(PATIENCE).pollInterval(50, MILLISECONDS).pollInSameThread();
  }

  Client connect(Role role) throws JMSException {
    return connect(role, failoverUrl(role, urls));
  }

  Client connect(Role role, String url) throws JMSException {
    return new Client(role, url, history::add);
  }

  static String failoverUrl(Role role, List<String> urls) {
    String list = "failover:(" + String.join(",", urls) + ")?maxReconnectDelay=250";
    if (role.library() == Library.CLASSIC) {
      // By default this client hides repeats, and makes dead letters of them.
      return list
          + "&jms.checkForDuplicates=false&jms.closeTimeout=1000&jms.prefetchPolicy.all=50"
          + "&jms.redeliveryPolicy.maximumRedeliveries=-1"
          + "&jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0";
    }
    // With two consumers, the times of the calls must be the times of the deliveries.
    String prefetch =
        Role.GROUPED.equals(role.from()) || Witness.QUEUE.equals(role.from()) ? "&prefetch=0" : "";
    return list + "&connectTimeout=2s&failoverTimeout=10m" + prefetch;
  }

  /** Pauses a worker, to leave the processors to the nodes. Returns false if it is to stop. */
  synchronized boolean awaitTurn(SplittableRandom random) throws InterruptedException {
    if (!stopping && System.nanoTime() - hurryUntil > 0) {
      wait(random.nextInt(1, MOST_PAUSE_MILLIS));
    }
    resting++;
    while (idle && !stopping) {
      wait();
    }
    resting--;
    return !stopping;
  }

  /**
   * Holds the workers back during a task. Each finishes its operation, and keeps its connection.
   */
  public void whileIdle(Task task) throws Exception {
    setIdle(true);
    eventually("every worker rests").until(this::allRest);
    task.run();
    setIdle(false);
  }

  private synchronized boolean allRest() {
    return resting == workers.size();
  }

  private synchronized void setIdle(boolean value) {
    idle = value;
    notifyAll();
  }

  /** Runs the workers flat out for a moment, so that a fault finds calls under way. */
  public synchronized void hurry(Duration time) {
    hurryUntil = System.nanoTime() + time.toNanos();
    notifyAll();
  }

  void countError(Role role, Exception error) {
    String code = error instanceof XAException xa ? " " + xa.errorCode : "";
    String text = String.valueOf(error.getMessage()).replaceAll("[\\w:-]*\\d[\\w:.-]*", "N");
    errors.merge(
        role.name() + ": " + error.getClass().getSimpleName() + code + ": " + text,
        1,
        Integer::sum);
  }

  /** Returns how often the workers got each exception, which a fault may rightly cause. */
  public Map<String, Integer> errors() {
    return errors;
  }

  /** Waits until every sender has completed an operation that began after this call. */
  public void awaitProgress(Runnable checkServers) {
    long since = System.nanoTime();
    eventually("every sender goes on")
        .failFast(
            () -> {
              checkServers.run();
              rethrowFailures();
            })
        .untilAsserted(
            () ->
                assertThat(workers)
                    .filteredOn(worker -> !worker.hasSucceededSince(since))
                    .extracting(worker -> worker.role().name())
                    .as("stuck, after the errors %s", errors)
                    .isEmpty());
  }

  private void rethrowFailures() throws InterruptedException, ExecutionException {
    for (Future<Void> worker : running) {
      if (worker.isDone()) {
        worker.get();
      }
    }
  }

  /** Lets each worker finish its operation. */
  public void stop() throws InterruptedException, ExecutionException, TimeoutException {
    synchronized (this) {
      stopping = true;
      notifyAll();
    }
    for (Future<Void> worker : running) {
      worker.get(PATIENCE.toMillis(), MILLISECONDS);
    }
  }

  /**
   * Rolls back the branches that are still prepared, though their workers were told otherwise, and
   * returns their ids. The checker then shows what that has cost.
   */
  public List<String> rollBackLeftBranches() {
    try (var factory = new SpillwayConnectionFactory(failoverUrl(drainOf(""), urls));
        BrokerAdmin admin = factory.createAdmin()) {
      List<String> left =
          admin.transactions().stream()
              .filter(transaction -> transaction.state() == TransactionInfo.State.XA_PREPARED)
              .map(TransactionInfo::id)
              .toList();
      for (String xid : left) {
        admin.decide(xid, false);
        admin.forget(xid);
      }
      return left;
    }
  }

  /** Consumes all that is left, and returns the history. */
  public List<Operation> drain() {
    List<String> queues =
        Stream.concat(Role.MIX.stream().map(Role::from), Stream.of("invoices", Witness.QUEUE))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    eventually("the queues are empty")
        .ignoreExceptionsInstanceOf(JMSException.class)
        .untilAsserted(
            () -> {
              for (String queue : queues) {
                drain(queue, urls);
              }
              assertNothingIsLeft();
            });
    return List.copyOf(history);
  }

  void drain(String queue, List<String> from) throws JMSException, XAException {
    Role role = drainOf(queue);
    try (Client client = connect(role, failoverUrl(role, from))) {
      Operation last;
      do {
        last = client.perform(40, List.of(), true);
      } while (!last.received().isEmpty());
    }
  }

  private static Role drainOf(String queue) {
    return new Role("drain", Library.SPILLWAY, Mode.TRANSACTED, queue, null);
  }

  private void assertNothingIsLeft() {
    try (var factory = new SpillwayConnectionFactory(failoverUrl(drainOf(""), urls));
        BrokerAdmin admin = factory.createAdmin()) {
      assertThat(admin.transactions()).isEmpty();
      assertThat(admin.queues(QueueQuery.deepest(100)).queues())
          .filteredOn(queue -> queue.depth() + queue.inFlight() > 0)
          .extracting(QueueInfo::name)
          .isEmpty();
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      stopping = true;
    }
    threads.shutdownNow();
  }
}
