package io.spillway.server.cli;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Outcome;
import io.spillway.admin.Preview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.remote.RemoteCluster;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The admin interface on the command line: one subcommand for each of its calls. */
@Command(name = "admin", description = "Shows what a running broker is doing, and puts it right.")
final class AdminCommand {
  private static final String PURGED = "Purged";
  private static final String ALLOW_DROPS =
      "Needed if a full target would drop its oldest messages.";
  private static final String XID = "As 'transactions' shows it.";

  @Command(name = "overview", description = "Shows the broker's health, totals, memory and disk.")
  void overview(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::overview, AdminViews::overview);
  }

  @Command(name = "queues", description = "Lists queues and subscriptions, each with its state.")
  void queues(
      @Mixin AdminOptions options,
      @Option(
              names = "--contains",
              paramLabel = "TEXT",
              defaultValue = "",
              description = "Only those with this in their name or client id.")
          String contains,
      @Option(
              names = "--order",
              paramLabel = "ORDER",
              defaultValue = "problems",
              description = "problems (the default), depth or name.")
          QueueQuery.Order order,
      @Option(names = "--offset", paramLabel = "N", description = "Skips this many.") int offset,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "100",
              description = "Default: 100.")
          int limit) {
    Set<QueueInfo.Kind> kinds = Set.of(QueueInfo.Kind.values());
    options.query(
        admin -> admin.queues(new QueueQuery(contains, kinds, order, offset, limit)),
        AdminViews::queues);
  }

  @Command(
      name = "queue",
      description = "Says why a queue's messages are or are not moving, and shows its figures.")
  void queue(@Mixin AdminOptions options, @Mixin QueueOptions queue) {
    options.query(admin -> admin.queue(queue.ref()), AdminViews::queue);
  }

  @Command(name = "io-managers", description = "Lists I/O managers, with their space and state.")
  void ioManagers(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::ioManagers, AdminViews::ioManagers);
  }

  @Command(name = "topics", description = "Lists the topics that have subscriptions.")
  void topics(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::topics, AdminViews::topics);
  }

  @Command(name = "connections", description = "Lists connections.")
  void connections(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::connections, AdminViews::connections);
  }

  @Command(name = "consumers", description = "Lists consumers.")
  void consumers(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::consumers, AdminViews::consumers);
  }

  @Command(
      name = "transactions",
      description = "Lists uncommitted and unacknowledged work, the oldest first.")
  void transactions(@Mixin AdminOptions options) {
    options.query(BrokerAdmin::transactions, AdminViews::transactions);
  }

  @Command(name = "messages", description = "Shows a page of waiting and delayed messages.")
  void messages(@Mixin AdminOptions options, @Mixin QueueOptions queue, @Mixin PageOptions page) {
    options.query(
        admin -> admin.browse(queue.ref(), page.selector, page.from, page.limit),
        AdminViews::messages);
  }

  @Command(name = "find", description = "Shows the first message of a selection in full.")
  void find(
      @Mixin AdminOptions options,
      @Mixin QueueOptions queue,
      @ArgGroup(multiplicity = "1") SelectionOptions which) {
    options.query(admin -> admin.find(queue.ref(), which.selection()), AdminViews::message);
  }

  @Command(name = "held", description = "Shows who has a queue's messages in flight, and which.")
  void held(
      @Mixin AdminOptions options,
      @Mixin QueueOptions queue,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "10",
              description = "The most messages of each holder. Default: 10.")
          int limit) {
    options.query(admin -> admin.holders(queue.ref(), "", limit), AdminViews::holders);
  }

  @Command(
      name = "dead-letters",
      description = "Groups a queue's messages by where they failed and why.")
  void deadLetters(
      @Mixin AdminOptions options,
      @Mixin QueueOptions queue,
      @Option(
              names = "--from",
              paramLabel = "POSITION",
              defaultValue = "",
              description = "Where the last page said to go on.")
          String from) {
    options.query(admin -> admin.deadLetters(queue.ref(), from), AdminViews::deadLetters);
  }

  @Command(name = "pause", description = "Stops a queue's deliveries, until 'resume'.")
  void pause(@Mixin AdminOptions options, @Mixin QueueOptions queue) {
    options.perform(admin -> admin.pause(queue.ref()), "Paused.");
  }

  @Command(name = "resume", description = "Starts a paused queue's deliveries again.")
  void resume(@Mixin AdminOptions options, @Mixin QueueOptions queue) {
    options.perform(admin -> admin.resume(queue.ref()), "Resumed.");
  }

  @Command(name = "purge", description = "Destroys messages.")
  int purge(@Mixin AdminOptions options, @Mixin BatchOptions batch) {
    if (batch.isDryRun()) {
      return dryRun(
          options, "purge", admin -> admin.previewPurge(batch.queue(), batch.selection()));
    }
    return runBatch(options, batch, PURGED, admin -> admin.purge(batch.queue(), batch.selection()));
  }

  private static int dryRun(
      AdminOptions options, String verb, Function<BrokerAdmin, Preview> call) {
    options.query(call, (preview, out) -> AdminViews.preview(verb, preview, out));
    return ExitCode.OK;
  }

  /** Stops a move or retry that would destroy messages unasked, and tells of any other surprise. */
  private static void check(AdminOptions options, Preview preview, boolean allowDrops) {
    if (preview.dropped() > 0 && !allowDrops) {
      throw new IllegalStateException(
          preview.warnings().get(0) + " To accept that, add --allow-drops.");
    }
    preview.warnings().forEach(options::warn);
  }

  /** Runs an action that takes messages from a queue, and returns the exit code. */
  private static int runBatch(
      AdminOptions options,
      BatchOptions batch,
      String verb,
      Function<BrokerAdmin, Outcome> action) {
    var inFlight = new AtomicLong();
    Outcome outcome =
        options.query(
            admin -> {
              Outcome done = action.apply(admin);
              if (batch.shouldEmptyQueue(done.messages())) {
                inFlight.set(admin.queue(batch.queue()).inFlight());
              }
              return done;
            },
            (done, out) -> AdminViews.outcome(verb, done, out));
    if (outcome.skipped() > 0) {
      return options.reportIncomplete(
          "Some messages were left. 'move' can take them to a named queue.");
    }
    if (inFlight.get() > 0) {
      return options.reportIncomplete(
          "The queue still has " + inFlight + " in flight. 'consumers' shows who holds them.");
    }
    // To purge a queue that is empty already is to get what was asked for.
    boolean wasEmpty = verb.equals(PURGED) && batch.shouldEmptyQueue(0);
    return outcome.messages() > 0 || wasEmpty
        ? ExitCode.OK
        : options.reportIncomplete("No waiting or delayed message was selected.");
  }

  @Command(name = "delete", description = "Destroys a queue or durable subscription.")
  void delete(
      @Mixin AdminOptions options,
      @Mixin QueueOptions queue,
      @Option(names = "--with-messages", description = "Needed unless it is empty.")
          boolean withMessages) {
    options.perform(
        admin -> {
          long depth = admin.queue(queue.ref()).depth();
          if (depth > 0 && !withMessages) {
            throw new IllegalStateException(
                "It holds " + depth + " message(s). To destroy them too, add --with-messages.");
          }
          admin.deleteIfAtMost(queue.ref(), withMessages ? Long.MAX_VALUE : 0);
        },
        "Deleted.");
  }

  @Command(name = "move", description = "Moves messages to another queue.")
  int move(
      @Mixin AdminOptions options,
      @Mixin BatchOptions batch,
      @Option(
              names = "--to",
              required = true,
              paramLabel = "QUEUE",
              description = "It is created if need be.")
          String to,
      @Option(names = "--allow-drops", description = ALLOW_DROPS) boolean allowDrops) {
    Function<BrokerAdmin, Preview> preview =
        admin -> admin.previewMove(batch.queue(), batch.selection(), to);
    if (batch.isDryRun()) {
      return dryRun(options, "move", preview);
    }
    return runBatch(
        options,
        batch,
        "Moved",
        admin -> {
          check(options, preview.apply(admin), allowDrops);
          return admin.move(batch.queue(), batch.selection(), to);
        });
  }

  @Command(name = "retry", description = "Moves dead letters back to where they failed.")
  int retry(
      @Mixin AdminOptions options,
      @Mixin BatchOptions batch,
      @Option(names = "--allow-drops", description = ALLOW_DROPS) boolean allowDrops) {
    Function<BrokerAdmin, Preview> preview =
        admin -> admin.previewRetry(batch.queue(), batch.selection());
    if (batch.isDryRun()) {
      return dryRun(options, "retry", preview);
    }
    return runBatch(
        options,
        batch,
        "Retried",
        admin -> {
          check(options, preview.apply(admin), allowDrops);
          return admin.retry(batch.queue(), batch.selection());
        });
  }

  @Command(
      name = "jobs",
      description = "Shows a page of the jobs that send messages on a schedule.")
  void jobs(@Mixin AdminOptions options, @Mixin PageOptions page) {
    options.query(admin -> admin.jobs(page.selector, page.from, page.limit), AdminViews::jobs);
  }

  @Command(name = "cancel-jobs", description = "Ends scheduled jobs.")
  int cancelJobs(@Mixin AdminOptions options, @ArgGroup(multiplicity = "1") JobOptions which) {
    String selector = which.selector();
    Outcome outcome = options.query(admin -> admin.cancelJobs(selector), AdminViews::cancelled);
    return outcome.messages() > 0 || selector.isEmpty()
        ? ExitCode.OK
        : options.reportIncomplete("No job was selected.");
  }

  @Command(
      name = "close-connection",
      description = "Closes a connection, and gives back what it held.")
  void closeConnection(
      @Mixin AdminOptions options,
      @Parameters(paramLabel = "ID", description = "As 'connections' shows it.") long id) {
    options.perform(admin -> admin.closeConnection(id), "Closed.");
  }

  @Command(
      name = "commit",
      description = "Commits a prepared XA branch without its transaction manager.")
  void commit(
      @Mixin AdminOptions options, @Parameters(paramLabel = "XID", description = XID) String xid) {
    options.perform(admin -> admin.decide(xid, true), "Committed.");
  }

  @Command(
      name = "rollback",
      description = "Rolls back a prepared XA branch without its transaction manager.")
  void rollback(
      @Mixin AdminOptions options, @Parameters(paramLabel = "XID", description = XID) String xid) {
    options.perform(admin -> admin.decide(xid, false), "Rolled back.");
  }

  @Command(name = "forget", description = "Forgets an XA branch that was decided by hand.")
  void forget(
      @Mixin AdminOptions options, @Parameters(paramLabel = "XID", description = XID) String xid) {
    options.perform(admin -> admin.forget(xid), "Forgotten.");
  }

  @Command(
      name = "reload",
      description = "Has one server read its settings and certificates again, all or nothing.")
  int reload(@Mixin AdminOptions options) {
    return options.queryServer(RemoteCluster::reload, AdminViews::reloaded).needsRestart().isEmpty()
        ? ExitCode.OK
        : options.reportIncomplete("Some settings are not in force until a restart.");
  }

  @Command(name = "backup", description = "Copies the store while the broker goes on working.")
  void backup(
      @Mixin AdminOptions options,
      @Parameters(
              paramLabel = "DIR",
              description = "A new directory, as an absolute path on the broker's host.")
          String directory) {
    options.query(admin -> admin.makeBackup(directory), AdminViews::backup);
  }
}
