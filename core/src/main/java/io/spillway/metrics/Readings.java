package io.spillway.metrics;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.Finding;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.config.Printable;
import io.spillway.config.WireProtocol;
import io.spillway.message.Fingerprint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads every metric of a broker. */
public final class Readings {
  /** The most queues with series of their own. A registry keeps about fifteen meters for each. */
  private static final int MAX_QUEUES = 1000;

  private static final int MAX_LABEL_CHARACTERS = 200;
  private static final int DIGEST_CHARACTERS = 16;

  /** The other kinds come and go with their clients, and would each leave series behind. */
  private static final Set<QueueInfo.Kind> LASTING =
      Set.of(QueueInfo.Kind.QUEUE, QueueInfo.Kind.DURABLE_SUBSCRIPTION);

  private final Map<Series, Double> values = new LinkedHashMap<>();

  private Readings() {}

  /** Returns the value of each series that there is now. */
  public static Map<Series, Double> of(BrokerAdmin admin) {
    var readings = new Readings();
    readings.addBroker(admin.overview());
    admin.ioManagers().forEach(readings::addManager);
    readings.addProtocols(admin.connections());
    QueuePage page =
        admin.queues(new QueueQuery("", LASTING, QueueQuery.Order.PROBLEMS, 0, MAX_QUEUES));
    readings.add(Metric.QUEUES_UNREPORTED, page.total() - page.queues().size());
    page.queues().forEach(readings::addQueue);
    return readings.values;
  }

  private void addBroker(Overview broker) {
    add(Metric.HEALTHY, broker.problem().isEmpty() ? 1 : 0);
    if (!broker.problem().isEmpty()) {
      add(Metric.PROBLEM, List.of("reason", label(broker.problem())), 1);
    }
    add(Metric.UPTIME, List.of(), broker.uptimeMillis() / 1000.0);
    add(Metric.QUEUES, broker.queues());
    add(Metric.MESSAGES_STORED, broker.depth());
    add(Metric.MESSAGES_SIZE, broker.bytes());
    add(Metric.MESSAGES_IN_FLIGHT, broker.inFlight());
    add(Metric.MESSAGES_ADDED, broker.traffic().added());
    add(Metric.MESSAGES_REMOVED, broker.traffic().removed());
    add(Metric.MESSAGES_EXPIRED, broker.counters().expired());
    add(Metric.MESSAGES_DEAD_LETTERED, broker.counters().deadLettered());
    add(Metric.MESSAGES_REDELIVERED, broker.counters().redelivered());
    add(Metric.MESSAGES_DROPPED, broker.counters().dropped());
    add(Metric.MESSAGES_REFUSED, broker.counters().refused());
    add(Metric.CONNECTIONS, broker.connections());
    add(Metric.CONSUMERS, broker.consumers());
    add(Metric.BRANCHES_IN_DOUBT, broker.branchesInDoubt());
    add(Metric.JOBS, broker.jobs());
    add(Metric.MEMORY_USED, broker.memoryUsed());
    add(Metric.MEMORY_LIMIT, broker.memoryLimit());
    add(Metric.DISK_FREE, broker.diskFree());
    add(Metric.DISK_FLOOR, broker.diskFloor());
    add(Metric.BODY_FILES, broker.bodyFiles());
    add(Metric.BODY_FILES_SIZE, broker.bodyBytes());
  }

  private void addManager(IoManagerInfo manager) {
    List<String> tags = List.of("manager", manager.name());
    add(Metric.IO_MANAGER_WORKING, tags, manager.state() == IoManagerInfo.State.WORKING ? 1 : 0);
    add(Metric.IO_MANAGER_STALLED, tags, manager.state() == IoManagerInfo.State.STALLED ? 1 : 0);
    add(Metric.IO_MANAGER_DISK_FREE, tags, manager.diskFree());
    add(Metric.IO_MANAGER_DISK_FLOOR, tags, manager.diskFloor());
    add(Metric.IO_MANAGER_SPILLED_MESSAGES, tags, manager.spilledMessages());
  }

  /** Each protocol has its series, even while no client speaks it. */
  private void addProtocols(List<ConnectionInfo> connections) {
    Stream<String> remote = Stream.of(WireProtocol.values()).map(WireProtocol::label);
    for (String name : Stream.concat(remote, Stream.of(ConnectionInfo.EMBEDDED)).toList()) {
      List<ConnectionInfo> some =
          connections.stream().filter(each -> each.protocol().equals(name)).toList();
      List<String> tags = List.of("protocol", name);
      add(Metric.PROTOCOL_CONNECTIONS, tags, some.size());
      add(
          Metric.PROTOCOL_PREFETCHED,
          tags,
          some.stream().mapToLong(ConnectionInfo::prefetched).sum());
    }
  }

  private void addQueue(QueueInfo queue) {
    List<String> tags =
        List.of(
            "queue", label(queue.name()),
            "subscription", label(queue.subscription()),
            "client.id", label(queue.clientId()));
    add(Metric.QUEUE_DEPTH, tags, queue.depth());
    add(Metric.QUEUE_SIZE, tags, queue.bytes());
    add(Metric.QUEUE_IN_FLIGHT, tags, queue.inFlight());
    add(Metric.QUEUE_DELAYED, tags, queue.delayed());
    add(Metric.QUEUE_MEMORY, tags, queue.bytesInMemory());
    add(Metric.QUEUE_SPILLED, tags, queue.bytesSpilled());
    add(Metric.QUEUE_OLDEST_AGE, tags, queue.oldestAgeMillis() / 1000.0);
    add(Metric.QUEUE_CONSUMERS, tags, queue.consumers());
    add(Metric.QUEUE_ADDED, tags, queue.traffic().added());
    add(Metric.QUEUE_REMOVED, tags, queue.traffic().removed());
    add(Metric.QUEUE_EXPIRED, tags, queue.counters().expired());
    add(Metric.QUEUE_DEAD_LETTERED, tags, queue.counters().deadLettered());
    add(Metric.QUEUE_REDELIVERED, tags, queue.counters().redelivered());
    add(Metric.QUEUE_DROPPED, tags, queue.counters().dropped());
    add(Metric.QUEUE_REFUSED, tags, queue.counters().refused());
    QueueInfo.Limits limits = queue.limits();
    if (limits.maxMessages() > 0 || limits.maxBytes() > 0) {
      double byCount = share(queue.depth(), limits.maxMessages());
      add(Metric.QUEUE_FILL, tags, Math.max(byCount, share(queue.bytes(), limits.maxBytes())));
    }
    if (queue.deadLetterQueue()) {
      addFlag(Metric.QUEUE_ROLE, tags, "role", "dead_letter");
    }
    if (queue.expiryQueue()) {
      addFlag(Metric.QUEUE_ROLE, tags, "role", "expiry");
    }
    for (Finding finding : queue.diagnosis()) {
      if (finding.problem()) {
        String cause = finding.cause().name().toLowerCase(Locale.ROOT);
        addFlag(Metric.QUEUE_PROBLEM, tags, "cause", cause);
      }
    }
  }

  /** Adds a series of value 1, which has a label more than the queue's others. */
  private void addFlag(Metric metric, List<String> tags, String key, String value) {
    add(metric, Stream.concat(tags.stream(), Stream.of(key, value)).toList(), 1);
  }

  private static double share(long used, long limit) {
    return limit == 0 ? 0 : (double) used / limit;
  }

  /** A name that has to be cut or escaped gets a digest, so that no two queues share a series. */
  private static String label(String name) {
    String shown = Printable.escape(name);
    if (shown.equals(name) && name.length() <= MAX_LABEL_CHARACTERS) {
      return name;
    }
    var label = new StringBuilder();
    shown.codePoints().limit(MAX_LABEL_CHARACTERS).forEach(label::appendCodePoint);
    return label + "#" + Fingerprint.hexOf(name).substring(0, DIGEST_CHARACTERS);
  }

  private void add(Metric metric, Number value) {
    add(metric, List.of(), value);
  }

  private void add(Metric metric, List<String> tags, Number value) {
    values.put(new Series(metric, tags), value.doubleValue());
  }
}
