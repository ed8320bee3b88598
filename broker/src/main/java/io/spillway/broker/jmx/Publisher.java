package io.spillway.broker.jmx;

import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.admin.Administration;
import io.spillway.platform.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one broker's beans in step with its queues, a moment behind. A broker that closes within
 * that moment loads no JMX class at all.
 */
public final class Publisher implements AutoCloseable {
  private static final long DELAY_MILLIS = 1000;

  private final String brokerName;
  private final Administration administration;
  private final BrokerAdmin admin;
  private final Scheduler.Worker worker;
  private volatile @Nullable Beans beans;
  private volatile boolean closed;

  public Publisher(
      String brokerName, Administration administration, BrokerAdmin admin, Scheduler scheduler) {
    this.brokerName = brokerName;
    this.administration = administration;
    this.admin = admin;
    this.worker = scheduler.start("spillway-jmx", this::step);
    administration.onListChange(() -> worker.wakeWithin(DELAY_MILLIS));
    worker.wakeWithin(DELAY_MILLIS);
  }

  private long step() {
    Beans current = beans;
    if (current == null) {
      current = new Beans(brokerName, administration, admin);
      beans = current;
    }
    current.show(() -> closed);
    return Scheduler.UNTIL_WOKEN;
  }

  @Override
  public void close() {
    closed = true;
    worker.close();
    Beans current = beans;
    if (current != null) {
      current.close();
    }
  }
}
