package io.spillway.broker.jmx;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Counters;
import io.spillway.admin.Finding;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueMXBean;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.broker.queue.MessageQueue;
import java.util.stream.Collectors;

/**
 * A queue or durable subscription in JMX. Its single figures come straight from the queue, since a
 * collector reads each for every queue, and a diagnosis looks at every connection.
 */
final class QueueBean extends Bean implements QueueMXBean {
  private final BrokerAdmin admin;
  private final MessageQueue queue;
  private final QueueRef ref;

  QueueBean(BrokerAdmin admin, MessageQueue queue) {
    super(QueueMXBean.class);
    this.admin = admin;
    this.queue = queue;
    this.ref = QueueRef.withId(queue.id());
  }

  @Override
  public QueueInfo getInfo() {
    return admin.queue(ref);
  }

  @Override
  public long getDepth() {
    return queue.statistics().depth();
  }

  @Override
  public long getOldestAgeMillis() {
    return queue.snapshot().oldestAgeMillis();
  }

  @Override
  public int getConsumers() {
    return queue.statistics().consumers();
  }

  @Override
  public boolean isPaused() {
    return queue.isPaused();
  }

  @Override
  public Counters getCounters() {
    return queue.counters().events();
  }

  @Override
  public String getDiagnosis() {
    return getInfo().diagnosis().stream().map(Finding::text).collect(Collectors.joining(" "));
  }

  @Override
  public MessagePage browse(String selector, String from, int limit) {
    return admin.browse(ref, selector, from, limit);
  }

  @Override
  public MessageInfo find(String messageId) {
    return admin.find(ref, Selection.withId(messageId));
  }

  @Override
  public void pause() {
    admin.pause(ref);
  }

  @Override
  public void resume() {
    admin.resume(ref);
  }

  @Override
  public Outcome purge(String selector) {
    return admin.purge(ref, Selection.matching(selector));
  }

  @Override
  public void delete() {
    admin.delete(ref);
  }

  @Override
  public Outcome move(String selector, String toQueue) {
    return admin.move(ref, Selection.matching(selector), toQueue);
  }

  @Override
  public Outcome retry(String selector) {
    return admin.retry(ref, Selection.matching(selector));
  }
}
