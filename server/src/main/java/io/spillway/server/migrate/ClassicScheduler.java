package io.spillway.server.migrate;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;

/** Classic's scheduler. JMX tells what remains of each job, and only JMS gives its message. */
record ClassicScheduler(ClassicJmx jmx, ObjectName bean, Connection connection) {
  static final String MANAGEMENT = "ActiveMQ.Scheduler.Management";

  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /**
   * A scheduled message.
   *
   * @param next when it fires next, rounded down to a second
   * @param cron empty for none
   * @param repeat how many firings follow the next, or -1 for no end
   */
  record Job(String id, long next, String cron, long delay, long period, int repeat) {}

  /** The jobs' messages, the earliest first. */
  record Browse(Session session, TemporaryQueue replies, MessageConsumer consumer)
      implements Resource {
    @Override
    public void close() throws JMSException {
      session.close();
      replies.delete();
    }
  }

  /** A span of time, with both its ends. */
  record Span(long from, long to) {
    static final Span ALWAYS = new Span(0, Long.MAX_VALUE);
  }

  /** Returns the jobs that fire next within a span, whose ends must be whole seconds. */
  List<Job> jobs(Span span) throws JMSException {
    TabularData table;
    if (span.equals(Span.ALWAYS)) {
      table = (TabularData) jmx.call(server -> server.getAttribute(bean, "AllJobs"));
    } else {
      Object[] ends = {textOf(span.from), textOf(span.to)};
      String[] types = {String.class.getName(), String.class.getName()};
      table = (TabularData) jmx.call(server -> server.invoke(bean, "getAllJobs", ends, types));
    }
    if (table.isEmpty()) {
      return List.of();
    }
    TimeZone zone = zone();
    return table.values().stream().map(row -> jobOf((CompositeData) row, zone)).toList();
  }

  /** Returns when the first job fires, rounded down to a second; at most 0 if there is none. */
  long nextFiring() throws JMSException {
    var text = (String) jmx.call(server -> server.getAttribute(bean, "NextScheduleTime"));
    return timeOf(text, zone()).toInstant().toEpochMilli();
  }

  private String textOf(long millis) throws JMSException {
    return FORMAT.format(Instant.ofEpochMilli(millis).atZone(zone().toZoneId()));
  }

  /** Classic writes times as local ones, with no offset. */
  private TimeZone zone() throws JMSException {
    var all =
        (TabularData)
            jmx.call(
                server ->
                    server.getAttribute(
                        new ObjectName("java.lang:type=Runtime"), "SystemProperties"));
    CompositeData row = all.get(new Object[] {"user.timezone"});
    String name = row == null ? "" : (String) row.get("value");
    if (name.isEmpty()) {
      throw new JMSException(
          "The source's JVM does not tell its time zone. Start it with -Duser.timezone.");
    }
    return TimeZone.getTimeZone(name);
  }

  private static Job jobOf(CompositeData row, TimeZone zone) {
    long delay = (long) row.get("delay");
    ZonedDateTime next = timeOf((String) row.get("next"), zone);
    long expected = timeOf((String) row.get("start"), zone).toInstant().toEpochMilli() + delay;
    long earlier = next.withEarlierOffsetAtOverlap().toInstant().toEpochMilli();
    long later = next.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
    // In the hour that comes twice a year, take the later time unless the delay says otherwise.
    boolean isEarlier =
        Math.abs(expected - earlier) <= 1000 && earlier > System.currentTimeMillis();
    String cron = (String) row.get("cronEntry");
    return new Job(
        (String) row.get("jobId"),
        isEarlier ? earlier : later,
        cron.equals("null") ? "" : cron,
        delay,
        (long) row.get("period"),
        (int) row.get("repeat"));
  }

  private static ZonedDateTime timeOf(String text, TimeZone zone) {
    return LocalDateTime.parse(text, FORMAT).atZone(zone.toZoneId());
  }

  Browse browse(Span span) throws JMSException {
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    TemporaryQueue replies = session.createTemporaryQueue();
    MessageConsumer consumer = session.createConsumer(replies);
    Message request = session.createMessage();
    request.setStringProperty("AMQ_SCHEDULER_ACTION", "BROWSE");
    request.setStringProperty("ACTION_START_TIME", Long.toString(span.from));
    request.setStringProperty("ACTION_END_TIME", Long.toString(span.to));
    request.setJMSReplyTo(replies);
    session.createProducer(session.createTopic(MANAGEMENT)).send(request);
    return new Browse(session, replies, consumer);
  }

  void remove(Job job) throws JMSException {
    jmx.call(
        server -> {
          server.invoke(
              bean, "removeJob", new Object[] {job.id()}, new String[] {String.class.getName()});
          return job;
        });
  }
}
