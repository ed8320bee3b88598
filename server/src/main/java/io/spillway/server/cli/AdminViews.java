package io.spillway.server.cli;

import static io.spillway.server.cli.Table.size;
import static io.spillway.server.cli.Table.time;

import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Counters;
import io.spillway.admin.Finding;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.config.Printable;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** Shows the admin interface's answers to people. An id is text, so that it can be pasted. */
final class AdminViews {
  private static final int BODY_CHARS = 60;

  private AdminViews() {}

  static void overview(Overview it, PrintWriter out) {
    Table table = new Table();
    table
        .row("Health", it.problem().isEmpty() ? "good" : it.problem())
        .row("Up for", time(it.uptimeMillis()))
        .row("Queues", it.queues())
        .row("Messages", it.depth())
        .row("Size", size(it.bytes()))
        .row("In flight", it.inFlight())
        .row("In a second", it.traffic().addedPerSecond())
        .row("Out a second", it.traffic().removedPerSecond());
    withCounters(table, it.counters())
        .row("Connections", it.connections())
        .row("Consumers", it.consumers())
        .row("XA in doubt", it.branchesInDoubt())
        .row("Memory", size(it.memoryUsed()).text() + " of " + size(it.memoryLimit()).text())
        .row(
            "Disk free",
            size(it.diskFree()).text() + ", with a floor of " + size(it.diskFloor()).text())
        .printAsList(out);
  }

  static void queues(QueuePage page, PrintWriter out) {
    Table table =
        new Table()
            .row(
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
    for (QueueInfo it : page.queues()) {
      Finding first = it.diagnosis().get(0);
      table.row(
          Long.toString(it.id()),
          nameOf(it),
          it.depth(),
          it.inFlight(),
          it.delayed(),
          time(it.oldestAgeMillis()),
          it.consumers(),
          it.traffic().addedPerSecond(),
          it.traffic().removedPerSecond(),
          (first.problem() ? "! " : "") + words(first.cause()));
    }
    table.print(out);
    if (page.queues().size() < page.total()) {
      out.println(
          page.queues().size() + " of " + page.total() + " shown. See --limit and --offset.");
    }
  }

  private static String nameOf(QueueInfo it) {
    return it.kind() == QueueInfo.Kind.QUEUE
        ? it.name()
        : it.name() + " (" + (words(it.kind()) + " " + it.subscription()).strip() + ")";
  }

  static void queue(QueueInfo it, PrintWriter out) {
    it.diagnosis().forEach(finding -> out.println(Printable.escape(finding.text())));
    out.println();
    Table table = new Table().row("Name", nameOf(it)).row("Id", Long.toString(it.id()));
    optional(table, "Client id", it.clientId());
    optional(table, "Selector", it.selector());
    table
        .row("Depth", it.depth())
        .row("Size", size(it.bytes()))
        .row("In flight", it.inFlight())
        .row("Delayed", it.delayed())
        .row("In memory", it.inMemory() + " (" + size(it.bytesInMemory()).text() + ")")
        .row("Spilled", size(it.bytesSpilled()))
        .row("Watermarks", it.limits().lowWatermark() + " to " + it.limits().highWatermark())
        .row("Oldest", time(it.oldestAgeMillis()))
        .row("Consumers", it.consumers())
        .row("In a second", it.traffic().addedPerSecond())
        .row("Out a second", it.traffic().removedPerSecond());
    withCounters(table, it.counters()).printAsList(out);
  }

  private static Table withCounters(Table table, Counters it) {
    return table
        .row("Expired", it.expired())
        .row("Dead-lettered", it.deadLettered())
        .row("Redelivered", it.redelivered())
        .row("Dropped", it.dropped())
        .row("Refused", it.refused());
  }

  static void topics(List<TopicInfo> topics, PrintWriter out) {
    Table table = new Table().row("NAME", "SUBSCRIPTIONS", "CONSUMERS", "DEPTH");
    topics.forEach(it -> table.row(it.name(), it.subscriptions(), it.consumers(), it.depth()));
    table.print(out);
  }

  static void connections(List<ConnectionInfo> connections, PrintWriter out) {
    Table table =
        new Table().row("ID", "USER", "CLIENT ID", "ADDRESS", "STATE", "SESSIONS", "CONSUMERS");
    connections.forEach(
        it ->
            table.row(
                Long.toString(it.id()),
                it.user(),
                it.clientId(),
                it.address(),
                words(it.state()),
                it.sessions(),
                it.consumers()));
    table.print(out);
  }

  static void consumers(List<ConsumerInfo> consumers, PrintWriter out) {
    Table table =
        new Table()
            .row("DESTINATION", "CONNECTION", "CLIENT ID", "STATE", "TAKEN", "IDLE", "SELECTOR");
    for (ConsumerInfo it : consumers) {
      ConnectionInfo connection = it.connection();
      table.row(
          it.destination(),
          Long.toString(connection.id()),
          connection.clientId(),
          (it.waiting() ? "waiting" : words(connection.state()))
              + (it.exclusive() ? ", exclusive" : ""),
          it.taken(),
          time(it.idleMillis()),
          it.selector());
    }
    table.print(out);
  }

  static void transactions(List<TransactionInfo> transactions, PrintWriter out) {
    Table table = new Table().row("STATE", "CONNECTION", "USER", "SENT", "RECEIVED", "AGE", "ID");
    for (TransactionInfo it : transactions) {
      String connection = it.connectionId() == 0 ? "" : Long.toString(it.connectionId());
      table.row(
          words(it.state()),
          connection,
          it.user(),
          it.sent(),
          it.received(),
          time(it.ageMillis()),
          it.id());
    }
    table.print(out);
  }

  static void messages(MessagePage page, PrintWriter out) {
    Table table = new Table().row("POSITION", "MESSAGE ID", "SENT", "TRIES", "SIZE", "BODY");
    for (MessageInfo it : page.messages()) {
      String body =
          it.body().length() > BODY_CHARS ? it.body().substring(0, BODY_CHARS) + "..." : it.body();
      table.row(
          it.position(),
          it.messageId(),
          instant(it.timestamp()),
          it.deliveries(),
          size(it.size()),
          (it.delayedUntil() == 0 ? "" : "(delayed) ") + body);
    }
    table.print(out);
    if (!page.next().isEmpty()) {
      out.println("There may be more. Go on with --from " + Printable.escape(page.next()));
    }
  }

  static void message(MessageInfo it, PrintWriter out) {
    Table table = new Table().row("Position", it.position());
    optional(table, "Message id", it.messageId());
    optional(table, "Correlation id", it.correlationId());
    optional(table, "Type", it.type());
    optional(table, "Destination", it.destination());
    optional(table, "Reply to", it.replyTo());
    optional(table, "Sent", instant(it.timestamp()));
    optional(table, "Expires", instant(it.expiration()));
    optional(table, "Delayed until", instant(it.delayedUntil()));
    table
        .row("Priority", it.priority())
        .row("Persistent", it.persistent())
        .row("Tries", it.deliveries());
    table.row("Size", size(it.size())).row("Body type", it.bodyType());
    it.properties().forEach((name, value) -> table.row("  " + name, value));
    table.printAsList(out);
    out.println();
    it.body().lines().map(Printable::escape).forEach(out::println);
    if (it.truncated()) {
      out.println("(Some of this was cut short.)");
    }
  }

  static BiConsumer<Outcome, PrintWriter> outcome(String verb) {
    return (it, out) ->
        out.println(
            verb
                + " "
                + it.messages()
                + (it.messages() == 1 ? " message." : " messages.")
                + (it.skipped() == 0
                    ? ""
                    : " Left " + it.skipped() + " with nowhere to return to."));
  }

  private static void optional(Table table, String label, String value) {
    if (!value.isEmpty()) {
      table.row(label, value);
    }
  }

  private static String instant(long millis) {
    return millis == 0 ? "" : Instant.ofEpochMilli(millis).toString();
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
