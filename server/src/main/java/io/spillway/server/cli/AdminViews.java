package io.spillway.server.cli;

import static io.spillway.server.cli.Table.size;
import static io.spillway.server.cli.Table.time;

import io.spillway.admin.Backup;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Counters;
import io.spillway.admin.DeadLetterGroup;
import io.spillway.admin.DeadLetterPage;
import io.spillway.admin.Finding;
import io.spillway.admin.Holder;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.Preview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.ReloadReport;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.config.Printable;
import io.spillway.message.Schedule;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Shows the admin interface's answers to people. An id is text, so that it can be pasted. */
final class AdminViews {
  private static final int BODY_CHARS = 60;

  private AdminViews() {}

  static void overview(Overview info, PrintWriter out) {
    String floor = size(info.diskFloor()).text();
    Table table =
        new Table()
            .row("Health", info.problem().isEmpty() ? "good" : info.problem())
            .row("Up for", time(info.uptimeMillis()))
            .row("Queues", info.queues())
            .row("Messages", info.depth())
            .row("Size", size(info.bytes()))
            .row("In flight", info.inFlight())
            .row("In a second", info.traffic().addedPerSecond())
            .row("Out a second", info.traffic().removedPerSecond());
    withCounters(table, info.counters())
        .row("Connections", info.connections())
        .row("Consumers", info.consumers())
        .row("Jobs", info.jobs())
        .row("XA in doubt", info.branchesInDoubt())
        .row("Memory", size(info.memoryUsed()).text() + " of " + size(info.memoryLimit()).text())
        .row("Body files", info.bodyFiles() + " (" + size(info.bodyBytes()).text() + ")")
        .row("Disk free", size(info.diskFree()).text() + ", with a floor of " + floor)
        .print(out);
  }

  static void reloaded(ReloadReport report, PrintWriter out) {
    if (report.changed().isEmpty()) {
      out.println("Reloaded. Nothing has changed.");
    }
    report.changed().forEach(line -> out.println("Changed: " + Printable.escape(line)));
    report
        .needsRestart()
        .forEach(line -> out.println("Needs a restart: " + Printable.escape(line)));
    report.notes().forEach(line -> out.println(Printable.escape(line)));
  }

  static void queues(QueuePage page, PrintWriter out) {
    var table =
        new Table(
            "ID",
            "NAME",
            "DEPTH",
            "IN FLIGHT",
            "DELAYED",
            "OLDEST",
            "CONSUMERS",
            "IN/S",
            "OUT/S",
            "STATE");
    for (QueueInfo info : page.queues()) {
      Finding first = info.diagnosis().get(0);
      table.row(
          Long.toString(info.id()),
          nameOf(info),
          info.depth(),
          info.inFlight(),
          info.delayed(),
          time(info.oldestAgeMillis()),
          info.consumers(),
          info.traffic().addedPerSecond(),
          info.traffic().removedPerSecond(),
          (first.problem() ? "! " : "") + words(first.cause()));
    }
    table.print(out);
    if (page.queues().size() < page.total()) {
      out.println(
          page.queues().size() + " of " + page.total() + " shown. See --limit and --offset.");
    }
  }

  private static String nameOf(QueueInfo info) {
    String client = info.clientId().isEmpty() ? "" : " of " + info.clientId();
    return info.kind() == QueueInfo.Kind.QUEUE
        ? info.name()
        : info.name()
            + " ("
            + (words(info.kind()) + " " + info.subscription()).strip()
            + client
            + ")";
  }

  static void queue(QueueInfo info, PrintWriter out) {
    info.diagnosis().forEach(finding -> out.println(Printable.escape(finding.text())));
    out.println();
    Table table =
        new Table()
            .row("Name", nameOf(info))
            .row("Id", Long.toString(info.id()))
            .rowIfSet("Client id", info.clientId())
            .rowIfSet("Selector", info.selector())
            .row("Depth", info.depth())
            .row("Size", size(info.bytes()))
            .row("In flight", info.inFlight())
            .row("Delayed", info.delayed())
            .row("In memory", info.inMemory() + " (" + size(info.bytesInMemory()).text() + ")")
            .row("Spilled", size(info.bytesSpilled()))
            .row(
                "Watermarks", info.limits().lowWatermark() + " to " + info.limits().highWatermark())
            .row("Oldest", time(info.oldestAgeMillis()))
            .row("Consumers", info.consumers())
            .row("In a second", info.traffic().addedPerSecond())
            .row("Out a second", info.traffic().removedPerSecond());
    withCounters(table, info.counters()).print(out);
  }

  private static Table withCounters(Table table, Counters info) {
    return table
        .row("Expired", info.expired())
        .row("Dead-lettered", info.deadLettered())
        .row("Redelivered", info.redelivered())
        .row("Dropped", info.dropped())
        .row("Refused", info.refused());
  }

  static void ioManagers(List<IoManagerInfo> managers, PrintWriter out) {
    var table = new Table("NAME", "STATE", "QUEUES", "SPILLED", "FREE", "FLOOR", "DIRECTORY");
    for (IoManagerInfo info : managers) {
      table.row(
          info.name(),
          words(info.state()),
          info.queues(),
          info.spilledMessages(),
          size(info.diskFree()),
          size(info.diskFloor()),
          info.directory());
    }
    table.print(out);
    managers.stream()
        .filter(info -> !info.problem().isEmpty())
        .forEach(info -> out.println(Printable.escape(info.problem())));
  }

  static void topics(List<TopicInfo> topics, PrintWriter out) {
    var table = new Table("NAME", "SUBSCRIPTIONS", "CONSUMERS", "DEPTH");
    topics.forEach(
        info -> table.row(info.name(), info.subscriptions(), info.consumers(), info.depth()));
    table.print(out);
  }

  static void connections(List<ConnectionInfo> connections, PrintWriter out) {
    var table =
        new Table(
            "ID",
            "USER",
            "CLIENT ID",
            "ADDRESS",
            "STATE",
            "SESSIONS",
            "CONSUMERS",
            "PREFETCHED",
            "PROTOCOL");
    for (ConnectionInfo info : connections) {
      table.row(
          Long.toString(info.id()),
          info.user(),
          info.clientId(),
          info.address(),
          words(info.state()),
          info.sessions(),
          info.consumers(),
          info.prefetched(),
          info.protocol());
    }
    table.print(out);
  }

  static void consumers(List<ConsumerInfo> consumers, PrintWriter out) {
    var table =
        new Table(
            "DESTINATION",
            "CONNECTION",
            "CLIENT ID",
            "STATE",
            "TAKEN",
            "PREFETCHED",
            "IDLE",
            "SELECTOR");
    for (ConsumerInfo info : consumers) {
      ConnectionInfo connection = info.connection();
      table.row(
          info.destination(),
          Long.toString(connection.id()),
          connection.clientId(),
          (info.waiting() ? "waiting" : words(connection.state()))
              + (info.exclusive() ? ", exclusive" : "")
              + (info.priority() != 0 ? ", priority " + info.priority() : ""),
          info.taken(),
          info.prefetched(),
          time(info.idleMillis()),
          info.selector());
    }
    table.print(out);
  }

  static void transactions(List<TransactionInfo> transactions, PrintWriter out) {
    var table = new Table("STATE", "CONNECTION", "USER", "SENT", "RECEIVED", "AGE", "ID");
    for (TransactionInfo info : transactions) {
      String connection = info.connectionId() == 0 ? "" : Long.toString(info.connectionId());
      table.row(
          words(info.state()),
          connection,
          info.user(),
          info.sent(),
          info.received(),
          time(info.ageMillis()),
          info.id());
    }
    table.print(out);
  }

  static void messages(MessagePage page, PrintWriter out) {
    var table = new Table("POSITION", "MESSAGE ID", "SENT", "TRIES", "SIZE", "BODY");
    for (MessageInfo info : page.messages()) {
      table.row(
          info.position(),
          info.messageId(),
          instant(info.timestamp()),
          info.deliveries(),
          size(info.fullSize()),
          (info.delayedUntil() == 0 ? "" : "(delayed) ") + startOf(info.body()));
    }
    printPage(table, page.next(), out);
  }

  static void jobs(MessagePage page, PrintWriter out) {
    var table = new Table("JOB ID", "DESTINATION", "NEXT", "CRON", "PERIOD", "REPEATS", "BODY");
    for (MessageInfo info : page.messages()) {
      table.row(
          info.messageId(),
          info.destination(),
          info.delayedUntil() == 0 ? "due" : instant(info.delayedUntil()),
          info.properties().getOrDefault(Schedule.CRON, ""),
          info.properties().getOrDefault(Schedule.PERIOD, ""),
          info.properties().getOrDefault(Schedule.REPEAT, ""),
          startOf(info.body()));
    }
    printPage(table, page.next(), out);
  }

  static void cancelled(Outcome info, PrintWriter out) {
    out.println("Cancelled " + info.messages() + (info.messages() == 1 ? " job." : " jobs."));
  }

  private static String startOf(String body) {
    return body.length() > BODY_CHARS ? body.substring(0, BODY_CHARS) + "..." : body;
  }

  private static void printPage(Table table, String next, PrintWriter out) {
    table.print(out);
    if (!next.isEmpty()) {
      out.println("There may be more. Go on with --from " + Printable.escape(next));
    }
  }

  static void message(MessageInfo info, PrintWriter out) {
    Table table =
        new Table()
            .row("Position", info.position())
            .rowIfSet("Message id", info.messageId())
            .rowIfSet("Correlation id", info.correlationId())
            .rowIfSet("Type", info.type())
            .rowIfSet("Destination", info.destination())
            .rowIfSet("Reply to", info.replyTo())
            .rowIfSet("Sent", instant(info.timestamp()))
            .rowIfSet("Expires", instant(info.expiration()))
            .rowIfSet("Delayed until", instant(info.delayedUntil()))
            .row("Priority", info.priority())
            .row("Persistent", info.persistent())
            .row("Tries", info.deliveries())
            .row("Size", size(info.fullSize()))
            .row("Body type", info.bodyType());
    info.properties().forEach((name, value) -> table.row("  " + name + typeOf(info, name), value));
    table.print(out);
    out.println();
    info.body().lines().map(Printable::escape).forEach(out::println);
    if (info.truncated()) {
      out.println("(Some of this was cut short.)");
    }
  }

  /** A string's type goes without saying. */
  private static String typeOf(MessageInfo info, String property) {
    String type = info.propertyTypes().getOrDefault(property, "string");
    return type.equals("string") ? "" : " (" + type + ")";
  }

  static void outcome(String verb, Outcome info, PrintWriter out) {
    out.print(verb + " " + count(info.messages()) + ".");
    out.print(info.dropped() == 0 ? "" : " Dropped " + info.dropped() + " to make room.");
    out.println(info.skipped() == 0 ? "" : " Left " + info.skipped() + ".");
    info.whySkipped().forEach(sentence -> out.println(Printable.escape(sentence)));
  }

  static void preview(String verb, Preview info, PrintWriter out) {
    String target = info.target().isEmpty() ? "" : " to " + Printable.quote(info.target());
    out.println("Would " + verb + " " + count(info.messages()) + target + ".");
    info.warnings().forEach(sentence -> out.println(Printable.escape(sentence)));
  }

  static void backup(Backup info, PrintWriter out) {
    out.println("Backed up.");
    if (info.messagesLeftOut() > 0) {
      out.println(
          "Left out %s: a backup has only the persistent ones of queues and durable subscriptions."
              .formatted(count(info.messagesLeftOut())));
    }
  }

  static void holders(List<Holder> holders, PrintWriter out) {
    if (holders.isEmpty()) {
      out.println("No message is in flight.");
    }
    for (Holder info : holders) {
      out.println(
          "%s has had %s for %s."
              .formatted(
                  Printable.escape(info.name()),
                  count(info.held()),
                  time(info.ageMillis()).text()));
      messages(new MessagePage(info.messages(), ""), out);
    }
  }

  static void deadLetters(DeadLetterPage page, PrintWriter out) {
    var table = new Table("MESSAGES", "ORIGIN", "SUBSCRIPTION", "CLIENT ID", "LAST SENT", "REASON");
    for (DeadLetterGroup info : page.groups()) {
      table.row(
          info.messages(),
          info.queue().isEmpty() ? info.destination() : info.queue(),
          info.subscription(),
          info.clientId(),
          instant(info.lastSent()),
          info.reason());
    }
    printPage(table, page.next(), out);
  }

  private static String count(long messages) {
    return messages + (messages == 1 ? " message" : " messages");
  }

  private static String instant(long millis) {
    return millis == 0 ? "" : Instant.ofEpochMilli(millis).toString();
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
