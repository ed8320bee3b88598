package io.spillway.server.http;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.spillway.admin.Overview;
import io.spillway.server.node.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last ten minutes, so that the charts show what happened before the console was opened. */
final class History implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);
  private static final long PERIOD_SECONDS = 5;
  private static final int MAX_SAMPLES = 120;

  private final Node node;
  private final Deque<Overview> samples = new ArrayDeque<>(); // Guarded by this.
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("spillway-history", true));

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
  History(Node node) {
    this.node = node;
    timer.scheduleWithFixedDelay(this::sample, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
  }

  private void sample() {
    try {
      add(node.requireBroker().admin().overview());
    } catch (RuntimeException e) { // Any other kind would end the timer, and the charts, for good.
      LOG.debug("The charts will lack a sample", e);
    }
  }

  private synchronized void add(Overview sample) {
    dropIfOfEarlierBroker(sample);
    if (samples.size() == MAX_SAMPLES) {
      samples.remove();
    }
    samples.add(sample);
  }

  /** Each broker counts from zero, so an earlier one's samples would give false rates. */
  private void dropIfOfEarlierBroker(Overview latest) {
    samples.removeIf(sample -> sample.nowMillis() < latest.nowMillis() - latest.uptimeMillis());
  }

  /** Returns the samples, oldest first, and then the one that is given. */
  synchronized List<Overview> upTo(Overview latest) {
    dropIfOfEarlierBroker(latest);
    List<Overview> all = new ArrayList<>(samples);
    all.removeIf(sample -> sample.nowMillis() >= latest.nowMillis());
    all.add(latest);
    return all;
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
