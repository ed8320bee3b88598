package io.spillway.server.migrate;

import io.spillway.admin.QueueInfo;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Session;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Moves a whole broker. Queues and subscriptions are created first, so that a scheduled message for
 * a topic finds them. Jobs come next, so that none fires into a queue that has been drained. Each
 * backlog is moved by itself, and no topic is published to, so no message is multiplied.
 */
final class BrokerMover {
  /** Classic may show an offline subscription as empty until it has a consumer. */
  private static final long SUBSCRIPTION_WAIT_MILLIS = 1000;

  private final SourceBroker source;
  private final TargetBroker target;
  private final Placements placements;
  private final QueueMover.Options options;
  private final PrintWriter out;

  /** The reasons why things are left, by their labels. */
  private final Map<String, String> left = new LinkedHashMap<>();

  BrokerMover(
      SourceBroker source,
      TargetBroker target,
      Map<String, String> newNames,
      QueueMover.Options options,
      PrintWriter out) {
    this.source = source;
    this.target = target;
    this.placements = new Placements(source, target, newNames);
    this.options = options;
    this.out = out;
  }

  boolean hasQueues(Set<String> names) throws JMSException {
    return names.isEmpty()
        || source.backlogs().stream().map(Backlog::queue).toList().containsAll(names);
  }

  /** Lists what there is, and returns whether nothing stands in the way. It reads no message. */
  boolean dryRun() throws JMSException {
    for (Backlog backlog : source.backlogs()) {
      if (isFree(backlog)) {
        reportOn(backlog).say("would move %,d.", backlog.depth());
      }
    }
    ClassicScheduler scheduler = source.scheduler();
    if (scheduler != null) {
      new MigrationReport(JobMover.LABEL, out)
          .say("would move %,d.", scheduler.jobs(ClassicScheduler.Span.ALWAYS).size());
    }
    return listWhatIsLeft();
  }

  /** Returns whether the source is empty. */
  boolean move() throws JMSException, MigrationException, InterruptedException {
    target.refresh();
    for (Backlog backlog : source.backlogs()) {
      attempt(backlog, () -> ensure(backlog));
    }
    try (var jobs = new JobMover(target, placements, options, out)) {
      ClassicScheduler scheduler = source.scheduler();
      if (scheduler != null) {
        left.putAll(jobs.move(scheduler));
      }
      for (Backlog backlog : source.backlogs()) {
        boolean mayHaveMessages = backlog.depth() != 0 || backlog.queue() == null;
        if (!left.containsKey(backlog.label()) && isFree(backlog) && mayHaveMessages) {
          attempt(backlog, () -> drain(backlog, jobs.handover()));
        }
      }
      findRemainder(scheduler);
      if (left.isEmpty()) {
        jobs.finish();
      }
    }
    if (placements.lettersWithoutOrigin() > 0) {
      new MigrationReport("Dead letters", out)
          .say(
              "%,d came from a topic, and the source does not say from which subscription. A retry skips them.",
              placements.lettersWithoutOrigin());
    }
    return listWhatIsLeft();
  }

  private interface Step {
    void run() throws JMSException, MigrationException;
  }

  /** One backlog's failure does not hold up the others. */
  private void attempt(Backlog backlog, Step step) {
    try {
      step.run();
    } catch (JMSException | JMSRuntimeException e) {
      left.put(backlog.label(), MigrationException.describe(e));
    } catch (MigrationException e) {
      left.put(backlog.label(), String.valueOf(e.getMessage()));
    }
  }

  private void ensure(Backlog backlog) throws JMSException, MigrationException {
    if (placements.ensure(backlog)) {
      reportOn(backlog).say("created.");
    }
  }

  private boolean isFree(Backlog backlog) {
    if (backlog.consumers() > 0) {
      left.put(backlog.label(), "It has a consumer in the source. Stop that, and run this again.");
    } else if (backlog.paused() && backlog.depth() > 0) {
      left.put(backlog.label(), "It is paused in the source. Resume it, and run this again.");
    }
    return !left.containsKey(backlog.label());
  }

  private void drain(Backlog backlog, JobHandover handover)
      throws JMSException, MigrationException {
    if (placements.find(backlog) == null) {
      placements.ensure(backlog);
    }
    try (Follower.Link link = open(backlog, handover)) {
      MigrationReport report = link.report();
      long before;
      // Artemis finds the delayed messages on its pages only as the queue drains.
      source.releaseDelayed(backlog);
      do {
        before = report.taken();
        while (link.transfer().moveBatch(waitFor(backlog, report), Transfer.LINGER_MILLIS)) {
          report.progress("moved");
        }
      } while (report.taken() > before && source.releaseDelayed(backlog));
      report.summary("moved");
    }
  }

  private long waitFor(Backlog backlog, MigrationReport report) {
    if (report.taken() < backlog.depth()) {
      return options.idle().toMillis();
    }
    return backlog.queue() == null ? SUBSCRIPTION_WAIT_MILLIS : Transfer.LINGER_MILLIS;
  }

  private Follower.Link open(Backlog backlog, JobHandover handover)
      throws JMSException, MigrationException {
    Connection connection = target.connectToMove(backlog.key());
    Resource resources = connection::close;
    try {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      Transfer.Placement placement = placements.of(backlog, session);
      SourceBroker.Reader reader = source.open(backlog);
      resources =
          () -> {
            try (connection) {
              reader.resources().close();
            }
          };
      MigrationReport report = reportOn(backlog);
      Transfer.Placement once =
          (original, copy) -> handover.covers(original) ? null : placement.place(original, copy);
      return new Follower.Link(
          new Transfer(reader.source(), session, once, options, report), report, resources);
    } catch (JMSException | RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  private void findRemainder(@Nullable ClassicScheduler scheduler) throws JMSException {
    for (Backlog backlog : source.backlogs()) {
      if (backlog.depth() > 0) {
        String why = left.getOrDefault(backlog.label(), "Stop its producers, and run this again.");
        left.put(
            backlog.label(),
            String.format(Locale.ROOT, "%,d are in the source. %s", backlog.depth(), why));
      }
    }
    int jobs = scheduler == null ? 0 : scheduler.jobs(ClassicScheduler.Span.ALWAYS).size();
    if (jobs > 0) {
      left.put(JobMover.LABEL, String.format(Locale.ROOT, "%,d are in the source.", jobs));
    }
  }

  private boolean listWhatIsLeft() throws JMSException {
    long prepared = source.preparedTransactions();
    if (prepared > 0) {
      left.put(
          "Prepared XA transactions",
          "The source has " + prepared + ". Let their manager complete them, and run this again.");
    }
    left.forEach((label, why) -> new MigrationReport("Left: " + label, out).say("%s", why));
    if (left.isEmpty()) {
      out.println("Nothing is left.");
    }
    out.flush();
    return left.isEmpty();
  }

  /**
   * Forwards each backlog while the target has a consumer for it, from when the source has none. So
   * an application that merely restarts on the source finds its messages there.
   */
  void follow() throws JMSException, MigrationException, InterruptedException {
    JobHandover handover;
    try (var jobs = new JobMover(target, placements, options, out)) {
      handover = jobs.handover();
    }
    out.println("Waiting for consumers in the target.");
    out.flush();
    try (var follower = new Follower()) {
      follower.run(() -> review(follower, handover));
    }
  }

  private void review(Follower follower, JobHandover handover)
      throws JMSException, MigrationException {
    target.refresh();
    Set<String> wanted = new HashSet<>();
    for (Backlog backlog : source.backlogs()) {
      QueueInfo counterpart = placements.find(backlog);
      if (counterpart != null && counterpart.consumers() > 0) {
        // A subscription that was made again has another id, and needs another link.
        String name = counterpart.id() + " " + backlog.key();
        wanted.add(name);
        if (!follower.has(name) && backlog.consumers() == 0) {
          tryToFollow(backlog, name, follower, handover);
        }
      }
    }
    follower.keepOnly(wanted);
  }

  /** No message has been read if this fails, so it can be tried at each review. */
  private void tryToFollow(Backlog backlog, String name, Follower follower, JobHandover handover) {
    String earlier = left.remove(backlog.label());
    attempt(
        backlog,
        () -> {
          placements.ensure(backlog);
          follower.add(name, open(backlog, handover));
        });
    String why = left.get(backlog.label());
    if (why != null && earlier == null) {
      reportOn(backlog).say("cannot be forwarded yet. %s", why);
    }
  }

  private MigrationReport reportOn(Backlog backlog) {
    return new MigrationReport(backlog.label(), out);
  }
}
