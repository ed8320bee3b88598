package io.spillway.admin;

import java.util.List;

/**
 * A broker in JMX, as {@code io.spillway:type=Broker,name="NAME"}. See {@link BrokerAdmin} for what
 * each operation does.
 */
public interface BrokerMXBean {
  Overview getOverview();

  boolean isHealthy();

  /** Tells why the broker is not healthy; empty if it is. */
  String getProblem();

  Counters getCounters();

  long getDepth();

  long getJobCount();

  long getMemoryUsed();

  long getDiskFree();

  /** Lists the deepest queues and subscriptions whose names contain some text. */
  List<QueueInfo> queues(String contains, int offset, int limit);

  /**
   * Makes sure that a queue or durable subscription has a bean, and returns its name. At most 1,000
   * have one, so another may lose its own.
   */
  String showQueue(long queueId);

  List<IoManagerInfo> ioManagers();

  List<TopicInfo> topics();

  List<ConnectionInfo> connections();

  List<ConsumerInfo> consumers();

  List<TransactionInfo> transactions();

  MessagePage jobs(String selector, String from, int limit);

  Outcome cancelJob(String jobId);

  Outcome cancelJobs(String selector);

  void closeConnection(long connectionId);

  void decide(String xid, boolean commit);

  void forget(String xid);

  void backup(String directory);
}
