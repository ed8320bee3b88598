package io.spillway.broker.admin;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Finding;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.TopicInfo;
import io.spillway.broker.destination.FailureRoutes;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.QueueSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Answers one request for figures, leaving out the queues that its user may not view. */
record Listings(
    User user,
    Collection<MessageQueue> queues,
    SessionSnapshot snapshot,
    Map<IoManager, Finding> troubles,
    FailureRoutes failures) {
  private static final Comparator<Row> BY_NAME =
      Comparator.comparing((Row row) -> row.description().name())
          .thenComparing(row -> row.description().subscription())
          .thenComparing(row -> row.description().clientId())
          .thenComparingLong(row -> row.queue().id());
  private static final Comparator<Row> BY_DEPTH =
      Comparator.comparingLong(Row::depth).reversed().thenComparing(BY_NAME);

  /** The depth is read once, since a sort must not see it change. */
  private record Row(MessageQueue queue, QueueDescription description, long depth) {}

  QueuePage queues(QueueQuery query) {
    String part = query.contains().toLowerCase(Locale.ROOT);
    List<Row> rows =
        rows(each ->
                query.kinds().contains(each.kind())
                    && (each.name().toLowerCase(Locale.ROOT).contains(part)
                        || each.subscription().toLowerCase(Locale.ROOT).contains(part)
                        || each.clientId().toLowerCase(Locale.ROOT).contains(part)))
            .sorted(query.order() == QueueQuery.Order.NAME ? BY_NAME : BY_DEPTH)
            .toList();
    Stream<QueueInfo> fromOffset =
        query.order() == QueueQuery.Order.PROBLEMS
            ? problemsFirst(rows, (long) query.offset() + query.limit()).skip(query.offset())
            : rows.stream().skip(query.offset()).map(row -> describe(row.queue()));
    return new QueuePage(fromOffset.limit(query.limit()).toList(), rows.size());
  }

  QueuePage failureQueues() {
    List<Row> rows =
        rows(each -> each.kind() == QueueInfo.Kind.QUEUE)
            .filter(
                row ->
                    failures.isDeadLetterQueue(row.queue()) || failures.isExpiryQueue(row.queue()))
            .sorted(BY_DEPTH)
            .toList();
    return new QueuePage(
        rows.stream().limit(BrokerAdmin.MAX_PAGE).map(row -> describe(row.queue())).toList(),
        rows.size());
  }

  /** Diagnoses no more queues than it takes to find enough with a problem. */
  private Stream<QueueInfo> problemsFirst(List<Row> rows, long enough) {
    List<QueueInfo> troubled = new ArrayList<>();
    List<QueueInfo> others = new ArrayList<>();
    for (int i = 0; i < rows.size() && troubled.size() < enough; i++) {
      QueueInfo queue = describe(rows.get(i).queue());
      if (queue.hasProblem()) {
        troubled.add(queue);
      } else if (others.size() < enough) {
        others.add(queue);
      }
    }
    return Stream.concat(troubled.stream(), others.stream());
  }

  private Stream<Row> rows(Predicate<QueueDescription> wanted) {
    return queues.stream()
        .filter(queue -> queue.description() != null)
        .filter(queue -> wanted.test(descriptionOf(queue)) && user.views(descriptionOf(queue)))
        .map(queue -> new Row(queue, descriptionOf(queue), queue.statistics().depth()));
  }

  static QueueDescription descriptionOf(MessageQueue queue) {
    return requireNonNull(queue.description());
  }

  QueueInfo describe(MessageQueue queue) {
    QueueDescription description = descriptionOf(queue);
    QueueSnapshot figures = queue.snapshot();
    QueueStatistics statistics = figures.statistics();
    QueueSettings settings = queue.settings();
    return new QueueInfo(
        queue.id(),
        description.kind(),
        description.name(),
        description.subscription(),
        description.clientId(),
        MessageViews.shortened(description.selector()),
        statistics.depth(),
        statistics.bytes(),
        statistics.inFlight(),
        figures.delayed(),
        statistics.inMemory(),
        statistics.bytesInMemory(),
        figures.bytesSpilled(),
        figures.oldestAgeMillis(),
        statistics.consumers(),
        figures.paused(),
        figures.traffic(),
        queue.counters().events(),
        new QueueInfo.Limits(
            settings.highWatermark(),
            settings.lowWatermark(),
            settings.maxMessages() == Long.MAX_VALUE ? 0 : settings.maxMessages(),
            settings.maxBytes() == Long.MAX_VALUE ? 0 : settings.maxBytes()),
        new Diagnosis(queue, figures, snapshot, failures).make(troubles.get(queue.manager())),
        user.manages(description),
        failures.isDeadLetterQueue(queue),
        failures.isExpiryQueue(queue));
  }

  List<TopicInfo> topics() {
    Map<String, TopicInfo> topics = new TreeMap<>();
    for (Row row : rows(Listings::isSubscription).toList()) {
      String name = row.description().name();
      var one = new TopicInfo(name, 1, row.queue().statistics().consumers(), row.depth());
      topics.merge(name, one, Listings::sum);
    }
    return List.copyOf(topics.values());
  }

  private static boolean isSubscription(QueueDescription queue) {
    return queue.kind() == QueueInfo.Kind.DURABLE_SUBSCRIPTION
        || queue.kind() == QueueInfo.Kind.SUBSCRIPTION;
  }

  private static TopicInfo sum(TopicInfo one, TopicInfo other) {
    return new TopicInfo(
        one.name(),
        one.subscriptions() + other.subscriptions(),
        one.consumers() + other.consumers(),
        one.depth() + other.depth());
  }

  List<ConsumerInfo> consumers() {
    List<ConsumerInfo> consumers = new ArrayList<>();
    for (Row row : rows(each -> true).sorted(BY_NAME).toList()) {
      for (QueueSnapshot.ConsumerState consumer : row.queue().consumerStates()) {
        ConnectionInfo connection = snapshot.connectionOf(consumer.sessionId());
        if (connection != null) {
          String selector =
              consumer.selector().isEmpty() ? row.description().selector() : consumer.selector();
          consumers.add(
              new ConsumerInfo(
                  row.queue().id(),
                  row.description().name(),
                  connection,
                  consumer.sessionId(),
                  MessageViews.shortened(selector),
                  consumer.exclusive(),
                  consumer.delivered(),
                  consumer.idleMillis(),
                  consumer.waiting(),
                  consumer.priority(),
                  consumer.prefetched()));
        }
      }
    }
    return List.copyOf(consumers);
  }
}
