package io.spillway.server.migrate;

import static io.spillway.server.migrate.ActiveMqExtensions.call;

import io.spillway.config.Printable;
import io.spillway.server.migrate.ClassicScheduler.Job;
import io.spillway.server.migrate.ClassicScheduler.Span;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves the jobs of Classic's scheduler, which has no transactions. A batch commits in the target
 * with its entry in the {@link InDoubtLog}, and its jobs are then removed one by one. The entry
 * stays as long as a firing of one of them could be in the source's queues.
 */
final class JobMover implements Resource {
  static final String LABEL = "Scheduled messages";

  /** Allows for Classic's times, which are whole seconds, and for the two machines' clocks. */
  private static final long MARGIN_MILLIS = 5000;

  /** With a shorter period, a time in whole seconds does not tell two firings apart. */
  private static final long MIN_PERIOD_MILLIS = 2000;

  /** The year 2200. Any later jobs are listed together. */
  private static final long LAST_SPAN_MILLIS = 7_258_118_400_000L;

  private static final int JOBS_PER_SPAN = 2000;
  private static final long SECOND_MILLIS = 1000;
  private static final long MINUTE_MILLIS = 60_000;
  private static final int MAX_LISTED = 100;

  private final Connection connection;
  private final Session session;
  private final InDoubtLog log;
  private final Placements placements;
  private final QueueMover.Options options;
  private final MigrationReport report;
  private final JobHandover handover = new JobHandover();
  private final Map<String, String> left = new LinkedHashMap<>();

  /** The jobs that the target has not committed yet, and from when each is the target's. */
  private final Map<Job, Long> batch = new LinkedHashMap<>();

  JobMover(TargetBroker target, Placements placements, QueueMover.Options options, PrintWriter out)
      throws JMSException, MigrationException {
    this.connection = target.connectToSchedule();
    try {
      this.session = connection.createSession(Session.SESSION_TRANSACTED);
      this.log = new InDoubtLog(session, ClassicScheduler.MANAGEMENT);
    } catch (JMSException e) {
      connection.close();
      throw e;
    }
    this.placements = placements;
    this.options = options;
    this.report = new MigrationReport(LABEL, out);
    log.unconfirmed().forEach(handover::add);
  }

  JobHandover handover() {
    return handover;
  }

  /** Returns why jobs were left, by their labels. */
  Map<String, String> move(ClassicScheduler scheduler) throws JMSException, InterruptedException {
    if (scheduler.nextFiring() > 0) {
      moveSpanBySpan(scheduler);
      // Classic's local times can put a job into no span when the clocks change.
      move(scheduler, Span.ALWAYS);
    }
    if (report.taken() > 0) {
      report.summary("moved");
      report.say(
          "Classic does not show their JMSType or delivery mode, so they have no type and are persistent.");
    }
    for (Job job : scheduler.jobs(Span.ALWAYS)) {
      leave(
          job,
          "Classic did not show it, as happens once its time to live has passed since the send. Let it fire, and run this again.");
    }
    return left;
  }

  /** Classic lists jobs only by time, so the spans are sized to hold a few thousand each. */
  private void moveSpanBySpan(ClassicScheduler scheduler)
      throws JMSException, InterruptedException {
    long width = SECOND_MILLIS;
    long from = 0;
    for (long first = scheduler.nextFiring();
        first > 0 && from < LAST_SPAN_MILLIS;
        first = scheduler.nextFiring()) {
      if (first > from + width) {
        from = first;
        width = SECOND_MILLIS;
      }
      int jobs = move(scheduler, new Span(from, from + width));
      from += width;
      width = jobs < JOBS_PER_SPAN ? width * 2 : Math.max(SECOND_MILLIS, width / 2);
    }
  }

  /** Returns how many jobs the span had. */
  private int move(ClassicScheduler scheduler, Span span)
      throws JMSException, InterruptedException {
    List<Job> jobs = scheduler.jobs(span);
    Map<String, Job> waiting = new HashMap<>();
    for (Job job : jobs) {
      if (handover.has(job.id())) {
        scheduler.remove(job);
        report.countAlreadyMoved();
      } else {
        waiting.put(job.id(), job);
      }
    }
    if (!waiting.isEmpty()) {
      moveAll(scheduler, span, waiting);
    }
    return jobs.size();
  }

  private void moveAll(ClassicScheduler scheduler, Span span, Map<String, Job> waiting)
      throws JMSException, InterruptedException {
    try (ClassicScheduler.Browse browse = scheduler.browse(span)) {
      Message message;
      while (!waiting.isEmpty()
          && (message = browse.consumer().receive(options.idle().toMillis())) != null) {
        Job job = waiting.remove(message.getStringProperty(JobHandover.JOB_ID));
        if (job != null) {
          copy(job, message);
        }
        // A cron line's times are missed if the batch waits, so it ends there.
        if (batch.size() >= options.batchSize() || (job != null && !job.cron().isEmpty())) {
          commit(scheduler);
        }
      }
      commit(scheduler);
    }
  }

  private void copy(Job job, Message message) throws JMSException, InterruptedException {
    Object address = call(JavaxBridge.unwrap(message), "getOriginalDestination");
    String name = (String) call(address, "getPhysicalName");
    boolean isRunning = job.next() < System.currentTimeMillis() + MARGIN_MILLIS;
    if ((boolean) call(address, "isTemporary")) {
      leave(job, "It is for a temporary destination.");
    } else if (job.cron().isEmpty()
        && job.repeat() != 0
        && job.period() < MIN_PERIOD_MILLIS
        && isRunning) {
      leave(
          job,
          "It repeats too fast to be taken over between two firings. Let it end, or remove it and send it again.");
    } else {
      Destination destination =
          (boolean) call(address, "isQueue")
              ? session.createQueue(placements.renamed(name))
              : session.createTopic(name);
      try (MessageProducer producer = session.createProducer(destination)) {
        Message copy = options.copier().copy(message);
        copy.setJMSType(null); // Classic has overwritten it.
        long since = schedule(copy, job);
        // As in Classic, the time to live starts at each firing.
        boolean expires = message.getJMSExpiration() > 0 && message.getJMSTimestamp() > 0;
        long timeToLive = expires ? message.getJMSExpiration() - message.getJMSTimestamp() : 0;
        producer.send(copy, DeliveryMode.PERSISTENT, message.getJMSPriority(), timeToLive);
        log.add(JobHandover.entry(job.id(), since));
        batch.put(job, since);
      } catch (JMSException e) {
        leave(job, MigrationException.describe(e));
      }
    }
  }

  /** Gives a copy what remains of a job's schedule, and returns from when it is the target's. */
  private static long schedule(Message copy, Job job) throws JMSException, InterruptedException {
    if (job.cron().isEmpty()) {
      // The end of the second that Classic names, so that nothing comes early.
      long delay = job.next() + 999 - System.currentTimeMillis();
      copy.setLongProperty("AMQ_SCHEDULED_DELAY", Math.max(1, delay));
      repeat(copy, job);
      return job.next();
    }
    // Cron times are whole minutes. Away from one, both brokers agree on which comes next.
    while ((System.currentTimeMillis() + MARGIN_MILLIS) % MINUTE_MILLIS < 2 * MARGIN_MILLIS) {
      Thread.sleep(100);
    }
    copy.setStringProperty("AMQ_SCHEDULED_CRON", job.cron());
    // Without repeats, only the very first firing is delayed.
    if (job.repeat() != 0 || job.next() % MINUTE_MILLIS != 0) {
      copy.setLongProperty("AMQ_SCHEDULED_DELAY", job.delay() > 0 ? job.delay() : job.period());
    }
    repeat(copy, job);
    return System.currentTimeMillis();
  }

  private static void repeat(Message copy, Job job) throws JMSException {
    if (job.repeat() != 0) {
      copy.setLongProperty("AMQ_SCHEDULED_PERIOD", job.period());
      copy.setIntProperty("AMQ_SCHEDULED_REPEAT", job.repeat());
    }
  }

  private void commit(ClassicScheduler scheduler) throws JMSException {
    log.commitBatch();
    for (Job job : batch.keySet()) {
      scheduler.remove(job);
      report.countMoved(true);
      report.progress("moved");
    }
    long soon = System.currentTimeMillis() + MARGIN_MILLIS;
    if (batch.values().stream().anyMatch(since -> since < soon)) {
      batch.forEach((job, since) -> handover.add(JobHandover.entry(job.id(), since)));
      log.keepBatch();
    }
    log.sourceCommitted();
    batch.clear();
  }

  private void leave(Job job, String why) {
    if (left.size() < MAX_LISTED) {
      left.putIfAbsent("Scheduled message " + Printable.quote(job.id()), why);
    }
  }

  /** Call it once the source has no jobs and no messages. */
  void finish() throws JMSException {
    log.clear();
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
