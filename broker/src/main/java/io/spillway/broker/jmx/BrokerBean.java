package io.spillway.broker.jmx;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.BrokerMXBean;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Counters;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;

/** A broker in JMX. */
final class BrokerBean extends Bean implements BrokerMXBean {
  private final BrokerAdmin admin;
  private final LongFunction<String> showQueue;

  BrokerBean(BrokerAdmin admin, LongFunction<String> showQueue) {
    super(BrokerMXBean.class);
    this.admin = admin;
    this.showQueue = showQueue;
  }

  @Override
  public Overview getOverview() {
    return admin.overview();
  }

  @Override
  public boolean isHealthy() {
    return admin.problem().isEmpty();
  }

  @Override
  public String getProblem() {
    return admin.problem();
  }

  @Override
  public Counters getCounters() {
    return getOverview().counters();
  }

  @Override
  public long getDepth() {
    return getOverview().depth();
  }

  @Override
  public long getJobCount() {
    return getOverview().jobs();
  }

  @Override
  public long getMemoryUsed() {
    return getOverview().memoryUsed();
  }

  @Override
  public long getDiskFree() {
    return getOverview().diskFree();
  }

  @Override
  public List<QueueInfo> queues(String contains, int offset, int limit) {
    Set<QueueInfo.Kind> kinds = Set.of(QueueInfo.Kind.values());
    var query = new QueueQuery(contains, kinds, QueueQuery.Order.DEPTH, offset, limit);
    return admin.queues(query).queues();
  }

  @Override
  public String showQueue(long queueId) {
    return showQueue.apply(queueId);
  }

  @Override
  public List<IoManagerInfo> ioManagers() {
    return admin.ioManagers();
  }

  @Override
  public List<TopicInfo> topics() {
    return admin.topics();
  }

  @Override
  public List<ConnectionInfo> connections() {
    return admin.connections();
  }

  @Override
  public List<ConsumerInfo> consumers() {
    return admin.consumers();
  }

  @Override
  public List<TransactionInfo> transactions() {
    return admin.transactions();
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return admin.jobs(selector, from, limit);
  }

  @Override
  public Outcome cancelJob(String jobId) {
    return admin.cancelJob(jobId);
  }

  @Override
  public Outcome cancelJobs(String selector) {
    return admin.cancelJobs(selector);
  }

  @Override
  public void closeConnection(long connectionId) {
    admin.closeConnection(connectionId);
  }

  @Override
  public void decide(String xid, boolean commit) {
    admin.decide(xid, commit);
  }

  @Override
  public void forget(String xid) {
    admin.forget(xid);
  }

  @Override
  public void backup(String directory) {
    admin.backup(directory);
  }
}
