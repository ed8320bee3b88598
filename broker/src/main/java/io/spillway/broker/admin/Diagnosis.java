package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.Finding;
import io.spillway.admin.Finding.Cause;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.Printable;
import io.spillway.config.WhenFull;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says in words why one queue's messages are, or are not, moving. It looks only at figures. */
final class Diagnosis {
  /** How long a consumer may be silent, or a transaction open, before that is a problem. */
  static final long STALL_MILLIS = 30_000;

  /** The most consumers, groups or transactions that are named for one cause. */
  private static final int MAX_NAMED = 3;

  private final MessageQueue queue;
  private final QueueSnapshot figures;
  private final SessionSnapshot snapshot;
  private final boolean isExpiryQueue;
  private final long waiting;
  private final List<Finding> findings = new ArrayList<>();

  Diagnosis(
      MessageQueue queue, QueueSnapshot figures, SessionSnapshot snapshot, boolean isExpiryQueue) {
    this.queue = queue;
    this.figures = figures;
    this.snapshot = snapshot;
    this.isExpiryQueue = isExpiryQueue;
    this.waiting = figures.waiting();
  }

  /** Returns at least one finding, with the problems first. */
  List<Finding> make(@Nullable Finding storeTrouble) {
    if (storeTrouble != null) {
      findings.add(storeTrouble);
    }
    if (figures.unreadable() != null) {
      add(
          Cause.STORE_FAILED,
          true,
          "The first message cannot be read from disk. %s",
          figures.unreadable());
    }
    if (figures.paused()) {
      add(
          Cause.PAUSED,
          true,
          "Deliveries are paused, and %s waiting. Resume the queue.",
          Phrases.messagesAre(waiting));
    } else if (waiting > 0) {
      explainWaiting();
    }
    explainOpenWork();
    explainLimit();
    if (figures.delayed() > 0) {
      add(
          Cause.DELAYED,
          false,
          "%s delayed, and none is due for %s.",
          Phrases.messagesAre(figures.delayed()),
          Phrases.time(figures.nextDueMillis()));
    }
    if (figures.statistics().depth() == 0) {
      add(
          Cause.EMPTY,
          false,
          "The queue is empty, and has %s.",
          Phrases.count(figures.consumers().size(), "consumer"));
    } else if (findings.isEmpty()) {
      add(
          Cause.FLOWING,
          false,
          "Nothing is in the way: %s on the way to consumers.",
          Phrases.messagesAre(figures.statistics().inFlight()));
    }
    findings.sort(Comparator.comparing(finding -> !finding.problem()));
    return List.copyOf(findings);
  }

  /** An expiry queue that drops its oldest messages needs nobody to read it. */
  private boolean needsNoConsumer() {
    return isExpiryQueue && queue.settings().whenFull() == WhenFull.DROP_OLDEST;
  }

  private void explainWaiting() {
    if (figures.consumers().isEmpty() && needsNoConsumer()) {
      add(
          Cause.NO_CONSUMER,
          false,
          "%s kept here after expiring. Retry or purge them, or let newer ones push them out.",
          Phrases.messagesAre(waiting));
      return;
    }
    if (figures.consumers().isEmpty()) {
      add(
          Cause.NO_CONSUMER,
          true,
          "%s waiting, and there is no consumer. %s",
          Phrases.messagesAre(waiting),
          isDeadLetterQueue(queue)
              ? "This is the dead-letter queue: read why they failed, then retry or purge them."
              : "Start one, or check the name that it uses.");
      return;
    }
    List<QueueSnapshot.ConsumerState> inTurn =
        figures.consumers().stream().filter(QueueSnapshot.ConsumerState::hasTurn).toList();
    // With no other consumer to take them, a group is not what holds its messages back.
    boolean groupHeld = explainGroups(inTurn.size() > 1);
    if (inTurn.stream().anyMatch(this::isWorking)) {
      add(
          Cause.FLOWING,
          false,
          "%s waiting for %s, and %s are leaving.",
          Phrases.messagesAre(waiting),
          Phrases.count(inTurn.size(), "consumer"),
          String.format(Locale.ROOT, "%,.1f a second", figures.traffic().removedPerSecond()));
      return;
    }
    explainUnstarted(inTurn.stream().filter(each -> !isStarted(each)).toList());
    if (!groupHeld) {
      explainSelectors(inTurn.stream().filter(this::selectsNothing).toList());
      explainStalled(inTurn.stream().filter(each -> isStarted(each) && isSilent(each)).toList());
    }
  }

  static boolean isDeadLetterQueue(MessageQueue queue) {
    QueueDescription description = Listings.descriptionOf(queue);
    return description.kind() == QueueInfo.Kind.QUEUE
        && description.name().equals(queue.settings().deadLetterQueue());
  }

  private boolean isStarted(QueueSnapshot.ConsumerState consumer) {
    ConnectionInfo connection = snapshot.connectionOf(consumer.sessionId());
    return connection == null || connection.state() == ConnectionInfo.State.STARTED;
  }

  private static boolean isSilent(QueueSnapshot.ConsumerState consumer) {
    return !consumer.waiting() && consumer.quietMillis() >= STALL_MILLIS;
  }

  private boolean selectsNothing(QueueSnapshot.ConsumerState consumer) {
    return isStarted(consumer)
        && !isSilent(consumer)
        && consumer.foundNothing()
        && !consumer.selector().isEmpty();
  }

  private boolean isWorking(QueueSnapshot.ConsumerState consumer) {
    return isStarted(consumer) && !isSilent(consumer) && !selectsNothing(consumer);
  }

  private void explainUnstarted(List<QueueSnapshot.ConsumerState> consumers) {
    consumers.stream()
        .map(consumer -> snapshot.connectionOf(consumer.sessionId()))
        .filter(Objects::nonNull)
        .distinct()
        .limit(MAX_NAMED)
        .forEach(
            connection ->
                add(
                    Cause.NOT_STARTED,
                    true,
                    "%s waiting for a consumer whose %s %s. The application must call Connection.start().%s",
                    Phrases.messagesAre(waiting),
                    Phrases.connection(connection),
                    connection.state() == ConnectionInfo.State.STOPPED
                        ? "has been stopped"
                        : "was never started",
                    exclusiveNote(consumers.get(0))));
  }

  private void explainSelectors(List<QueueSnapshot.ConsumerState> consumers) {
    List<String> selectors =
        consumers.stream().map(QueueSnapshot.ConsumerState::selector).distinct().toList();
    if (!selectors.isEmpty()) {
      String named =
          selectors.stream()
              .limit(MAX_NAMED)
              .map(Printable::quote)
              .collect(Collectors.joining(", "));
      add(
          Cause.NO_SELECTOR_MATCHES,
          true,
          "%s waiting that no consumer's selector matches: %s%s. Compare a message's properties, and their types, with that.%s",
          Phrases.messagesAre(waiting),
          named,
          selectors.size() > MAX_NAMED ? " and " + (selectors.size() - MAX_NAMED) + " more" : "",
          exclusiveNote(consumers.get(0)));
    }
  }

  private void explainStalled(List<QueueSnapshot.ConsumerState> consumers) {
    for (QueueSnapshot.ConsumerState consumer : consumers.stream().limit(MAX_NAMED).toList()) {
      add(
          Cause.STALLED,
          true,
          "%s waiting, and the consumer on %s has not asked for one in %s. See what its thread is doing, or close the connection.%s",
          Phrases.messagesAre(waiting),
          connectionOf(consumer.sessionId()),
          Phrases.time(consumer.quietMillis()),
          exclusiveNote(consumer));
    }
  }

  private String exclusiveNote(QueueSnapshot.ConsumerState consumer) {
    int others = figures.consumers().size() - 1;
    return consumer.exclusive() && others > 0
        ? " It is exclusive, and keeps out " + Phrases.count(others, "other consumer") + "."
        : "";
  }

  /** Tells whether it has added a finding. */
  private boolean explainGroups(boolean contested) {
    int named = 0;
    for (QueueSnapshot.HeldGroup group : figures.heldGroups()) {
      String trouble = contested || group.consumer() == null ? troubleWith(group) : null;
      if (trouble != null && named++ < MAX_NAMED) {
        add(
            Cause.GROUP_HELD,
            true,
            "Messages of group %s are waiting for a consumer on %s, which %s. Closing that connection gives the group to another.",
            Printable.quote(group.name()),
            connectionOf(group.sessionId()),
            trouble);
      }
    }
    return named > 0;
  }

  private @Nullable String troubleWith(QueueSnapshot.HeldGroup group) {
    QueueSnapshot.ConsumerState owner = group.consumer();
    if (owner == null) {
      return "has been closed with some of them unsettled";
    }
    if (!isStarted(owner)) {
      return "is stopped";
    }
    if (isSilent(owner)) {
      return "has not asked for a message in " + Phrases.time(owner.quietMillis());
    }
    return selectsNothing(owner) ? "has a selector that they do not match" : null;
  }

  /** Work that has been open only briefly is mentioned only if it is all that there is to see. */
  private void explainOpenWork() {
    for (SessionSnapshot.OpenWork work :
        snapshot.openWorkIn(queue.id()).stream().limit(MAX_NAMED).toList()) {
      TransactionInfo transaction = work.transaction();
      boolean overdue = transaction.ageMillis() >= STALL_MILLIS;
      if (overdue || waiting == 0) {
        add(
            Cause.HELD,
            overdue,
            "%s %s, and has been open for %s.%s",
            Phrases.capitalized(work.holder()),
            describeWork(work),
            Phrases.time(transaction.ageMillis()),
            overdue ? remedy(transaction) : "");
      }
    }
  }

  private static String describeWork(SessionSnapshot.OpenWork work) {
    List<String> parts = new ArrayList<>();
    if (work.received() > 0) {
      boolean plain = work.transaction().state() == TransactionInfo.State.UNACKNOWLEDGED;
      parts.add(
          "holds " + Phrases.count(work.received(), plain ? "unacknowledged message" : "message"));
    }
    if (work.sent() > 0) {
      parts.add("has sent " + Phrases.count(work.sent(), "uncommitted message"));
    }
    return String.join(" and ", parts);
  }

  private static String remedy(TransactionInfo transaction) {
    return switch (transaction.state()) {
      case XA_PREPARED -> " Let its transaction manager recover it, or decide it by hand.";
      case XA_ACTIVE -> " It is rolled back when it times out.";
      default -> " Closing that connection undoes its work.";
    };
  }

  private void explainLimit() {
    if (figures.limitReached() == null) {
      return;
    }
    String effect =
        switch (queue.settings().whenFull()) {
          case WAIT ->
              "sends wait and then fail ("
                  + Phrases.count(figures.sendersWaiting(), "sender")
                  + " waiting now)";
          case FAIL -> "sends fail";
          case DROP_OLDEST -> "each send drops the oldest message";
        };
    String reserved =
        figures.reserved() > 0
            ? " Commits under way or in doubt have reserved room for "
                + Phrases.count(figures.reserved(), "message")
                + "."
            : "";
    add(
        Cause.FULL,
        !needsNoConsumer(),
        "The queue is at its limit (%s), so %s.%s",
        figures.limitReached(),
        effect,
        reserved);
  }

  private String connectionOf(long sessionId) {
    ConnectionInfo connection = snapshot.connectionOf(sessionId);
    return connection == null ? "a connection that has closed" : Phrases.connection(connection);
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
  private void add(Cause cause, boolean problem, String format, Object... parts) {
    findings.add(new Finding(cause, problem, format.formatted(parts)));
  }
}
