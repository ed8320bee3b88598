package io.spillway.broker.admin;

import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.Finding;
import io.spillway.admin.Finding.Cause;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.destination.FailureRoutes;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.broker.statistics.QueueSnapshot.ConsumerState;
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
  private final FailureRoutes failures;
  private final long waiting;
  private final List<Finding> findings = new ArrayList<>();

  Diagnosis(
      MessageQueue queue, QueueSnapshot figures, SessionSnapshot snapshot, FailureRoutes failures) {
    this.queue = queue;
    this.figures = figures;
    this.snapshot = snapshot;
    this.failures = failures;
    this.waiting = figures.waiting();
  }

  /** Returns at least one finding, with the problems first. */
  List<Finding> make(@Nullable Finding storeTrouble) {
    if (storeTrouble != null) {
      findings.add(storeTrouble);
    }
    if (figures.unreadable() != null) {
      problem(
          Cause.STORE_FAILED,
          "The first message cannot be read from disk. " + figures.unreadable());
    }
    if (figures.paused()) {
      problem(
          Cause.PAUSED,
          "Deliveries are paused, and " + waitingAre() + " waiting. Resume the queue.");
    } else if (waiting > 0) {
      explainWaiting();
    }
    explainOpenWork();
    explainLimit();
    if (figures.delayed() > 0) {
      String due = Phrases.time(figures.nextDueMillis());
      note(
          Cause.DELAYED,
          Phrases.messagesAre(figures.delayed()) + " delayed, and none is due for " + due + ".");
    }
    if (figures.statistics().depth() == 0) {
      String consumers = Phrases.count(figures.consumers().size(), "consumer");
      note(Cause.EMPTY, "The queue is empty, and has " + consumers + ".");
    } else if (findings.isEmpty()) {
      String inFlightAre = Phrases.messagesAre(figures.statistics().inFlight());
      note(Cause.FLOWING, "Nothing is in the way: " + inFlightAre + " on the way to consumers.");
    }
    findings.sort(Comparator.comparing(finding -> !finding.problem()));
    return List.copyOf(findings);
  }

  /** An expiry queue that drops its oldest messages needs nobody to read it. */
  private boolean needsNoConsumer() {
    return queue.settings().whenFull() == WhenFull.DROP_OLDEST && failures.isExpiryQueue(queue);
  }

  private void explainWaiting() {
    if (queue.retained() != null) {
      note(Cause.NO_CONSUMER, waitingAre() + " retained for subscribers that come later.");
      return;
    }
    if (figures.consumers().isEmpty() && needsNoConsumer()) {
      note(
          Cause.NO_CONSUMER,
          waitingAre()
              + " kept here after expiring. Retry or purge them, or let newer ones push them out.");
      return;
    }
    if (figures.consumers().isEmpty()) {
      String remedy =
          failures.isDeadLetterQueue(queue)
              ? "This is the dead-letter queue: read why they failed, then retry or purge them."
              : "Start one, or check the name that it uses.";
      problem(Cause.NO_CONSUMER, waitingAre() + " waiting, and there is no consumer. " + remedy);
      return;
    }
    List<ConsumerState> inTurn =
        figures.consumers().stream().filter(ConsumerState::hasTurn).toList();
    // With no other consumer to take them, a group is not what holds its messages back.
    boolean groupHeld = explainGroups(inTurn.size() > 1);
    if (inTurn.stream().anyMatch(this::isWorking)) {
      String rate = String.format(Locale.ROOT, "%,.1f", figures.traffic().removedPerSecond());
      note(
          Cause.FLOWING,
          "%s waiting for %s, and %s a second are leaving."
              .formatted(waitingAre(), Phrases.count(inTurn.size(), "consumer"), rate));
      return;
    }
    explainUnstarted(inTurn.stream().filter(each -> !isStarted(each)).toList());
    if (!groupHeld) {
      explainSelectors(inTurn.stream().filter(this::selectsNothing).toList());
      explainStalled(inTurn.stream().filter(each -> isStarted(each) && isSilent(each)).toList());
    }
  }

  private boolean isStarted(ConsumerState consumer) {
    ConnectionInfo connection = snapshot.connectionOf(consumer.sessionId());
    return connection == null || connection.state() == ConnectionInfo.State.STARTED;
  }

  private static boolean isSilent(ConsumerState consumer) {
    return !consumer.waiting() && consumer.quietMillis() >= STALL_MILLIS;
  }

  private boolean selectsNothing(ConsumerState consumer) {
    return isStarted(consumer)
        && !isSilent(consumer)
        && consumer.foundNothing()
        && !consumer.selector().isEmpty();
  }

  private boolean isWorking(ConsumerState consumer) {
    return isStarted(consumer) && !isSilent(consumer) && !selectsNothing(consumer);
  }

  private void explainUnstarted(List<ConsumerState> consumers) {
    List<ConnectionInfo> connections =
        consumers.stream()
            .map(consumer -> snapshot.connectionOf(consumer.sessionId()))
            .filter(Objects::nonNull)
            .distinct()
            .limit(MAX_NAMED)
            .toList();
    for (ConnectionInfo connection : connections) {
      boolean stopped = connection.state() == ConnectionInfo.State.STOPPED;
      String cause =
          Phrases.connection(connection) + (stopped ? " has been stopped" : " was never started");
      problem(
          Cause.NOT_STARTED,
          "%s waiting for a consumer whose %s. The application must call Connection.start().%s"
              .formatted(waitingAre(), cause, exclusiveNote(consumers.get(0))));
    }
  }

  private void explainSelectors(List<ConsumerState> consumers) {
    List<String> selectors = consumers.stream().map(ConsumerState::selector).distinct().toList();
    if (!selectors.isEmpty()) {
      String named =
          selectors.stream()
              .limit(MAX_NAMED)
              .map(Printable::quote)
              .collect(Collectors.joining(", "));
      String more =
          selectors.size() > MAX_NAMED ? " and " + (selectors.size() - MAX_NAMED) + " more" : "";
      problem(
          Cause.NO_SELECTOR_MATCHES,
          "%s waiting that no consumer's selector matches: %s%s. Compare a message's properties, and their types, with that.%s"
              .formatted(waitingAre(), named, more, exclusiveNote(consumers.get(0))));
    }
  }

  private void explainStalled(List<ConsumerState> consumers) {
    for (ConsumerState consumer : consumers.stream().limit(MAX_NAMED).toList()) {
      String connection = connectionOf(consumer.sessionId());
      String quiet = Phrases.time(consumer.quietMillis());
      problem(
          Cause.STALLED,
          "%s waiting, and the consumer on %s has not asked for one in %s. See what its thread is doing, or close the connection.%s"
              .formatted(waitingAre(), connection, quiet, exclusiveNote(consumer)));
    }
  }

  private String exclusiveNote(ConsumerState consumer) {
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
        problem(
            Cause.GROUP_HELD,
            "Messages of group %s are waiting for a consumer on %s, which %s. Closing that connection gives the group to another."
                .formatted(
                    Printable.quote(group.name()), connectionOf(group.sessionId()), trouble));
      }
    }
    return named > 0;
  }

  private @Nullable String troubleWith(QueueSnapshot.HeldGroup group) {
    ConsumerState owner = group.consumer();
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
      if ((overdue || waiting == 0) && work.prefetched() > 0) {
        findings.add(new Finding(Cause.HELD, overdue, describePrefetch(work, overdue)));
      } else if (overdue || waiting == 0) {
        String age = Phrases.time(transaction.ageMillis());
        String text =
            "%s %s, and has been open for %s."
                .formatted(Phrases.capitalized(work.holder()), describeWork(work), age);
        findings.add(new Finding(Cause.HELD, overdue, overdue ? text + remedy(transaction) : text));
      }
    }
  }

  /** The broker cannot see whether such a client has been started, nor take its messages back. */
  private String describePrefetch(SessionSnapshot.OpenWork work, boolean overdue) {
    String text =
        "A consumer of %s holds %s, %d of them in its prefetch"
            .formatted(work.holder(), Phrases.count(work.received(), "message"), work.prefetched());
    if (!overdue) {
      return text + ".";
    }
    int others = figures.consumers().size() - 1;
    return ("%s, and has acknowledged none for %s. They cannot be recalled%s. Check that the"
            + " application has called Connection.start() and is receiving, lower its"
            + " jms.prefetchPolicy, or close the connection.")
        .formatted(
            text,
            Phrases.time(work.transaction().ageMillis()),
            others > 0 ? " for the queue's " + Phrases.count(others, "other consumer") : "");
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
              "sends wait and then fail (%s waiting now)"
                  .formatted(Phrases.count(figures.sendersWaiting(), "sender"));
          case FAIL -> "sends fail";
          case DROP_OLDEST -> "each send drops the oldest message";
        };
    String reserved =
        figures.reserved() > 0
            ? " Commits under way or in doubt have reserved room for %s."
                .formatted(Phrases.count(figures.reserved(), "message"))
            : "";
    String text = "The queue is at its limit (" + figures.limitReached() + "), so " + effect + ".";
    findings.add(new Finding(Cause.FULL, !needsNoConsumer(), text + reserved));
  }

  private String connectionOf(long sessionId) {
    ConnectionInfo connection = snapshot.connectionOf(sessionId);
    return connection == null ? "a connection that has closed" : Phrases.connection(connection);
  }

  /** Returns "1 message is" or "2 messages are", for the waiting messages. */
  private String waitingAre() {
    return Phrases.messagesAre(waiting);
  }

  private void problem(Cause cause, String text) {
    findings.add(new Finding(cause, true, text));
  }

  private void note(Cause cause, String text) {
    findings.add(new Finding(cause, false, text));
  }
}
