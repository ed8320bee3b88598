package io.spillway.admin;

/**
 * A named queue in JMX, as {@code io.spillway:type=Queue,broker="NAME",name="QUEUE"}, or a durable
 * subscription, as {@code
 * io.spillway:type=Subscription,broker="NAME",topic="TOPIC",clientId="ID",name="NAME"}. See {@link
 * BrokerAdmin} for what each operation does. An empty selector selects every message.
 */
public interface QueueMXBean {
  QueueInfo getInfo();

  long getDepth();

  long getOldestAgeMillis();

  int getConsumers();

  boolean isPaused();

  Counters getCounters();

  String getDiagnosis();

  MessagePage browse(String selector, String from, int limit);

  MessageInfo find(String messageId);

  void pause();

  void resume();

  Outcome purge(String selector);

  void delete();

  Outcome move(String selector, String toQueue);

  Outcome retry(String selector);
}
