package io.spillway.server.migrate;

import io.spillway.admin.AdminException;
import io.spillway.config.BrokerUrl;
import io.spillway.config.Printable;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code spillway migrate}. */
@Command(
    name = "migrate",
    sortOptions = false,
    description = {
      "Moves queues from another JMS provider into Spillway, or all of an ActiveMQ broker.",
      "It can be stopped at any time, and run again: nothing is lost or doubled."
    })
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // Picocli fills the fields.
public final class MigrateCommand implements Callable<Integer> {
  private static final int INCOMPLETE = 3;
  private static final int MAX_BATCH = 10_000;

  @Spec private CommandSpec spec;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "FILE",
      description = "The source's jndi.properties.")
  private Path jndiFile;

  @Option(
      names = "--jars",
      required = true,
      paramLabel = "PATH",
      description = "A jar of the source's client, or a directory of them. Can be repeated.")
  private List<Path> jars;

  @Option(
      names = "--factory",
      paramLabel = "NAME",
      description = "The JNDI name of its connection factory (${DEFAULT-VALUE}).")
  private String factoryName = "ConnectionFactory";

  @Option(
      names = "--to",
      paramLabel = "URL",
      defaultValue = "${env:SPILLWAY_URL}",
      description =
          "The target, such as tcp://host:port or vm://NAME?dataDir=DIR. A URL with a password is better put in the variable SPILLWAY_URL.")
  private @Nullable String targetUrl;

  @Option(
      names = "--all",
      description =
          "Moves a whole broker of ActiveMQ Classic or Artemis: its queues, durable subscriptions, scheduled messages and dead letters.")
  private boolean all;

  @Option(
      names = "--jmx",
      paramLabel = "URL",
      description = "Classic's JMX connector, as HOST:PORT or a service URL. --all needs it.")
  private @Nullable String jmxUrl;

  @Option(
      names = "--follow",
      description =
          "Keeps forwarding until it is stopped. With --all, it forwards each queue or subscription whose consumers have moved to the target.")
  private boolean follow;

  @Option(
      names = "--rename",
      paramLabel = "QUEUE=NAME",
      description = "Gives a queue another name in the target. Can be repeated.")
  private Map<String, String> newNames = new LinkedHashMap<>();

  @Option(
      names = "--selector",
      paramLabel = "TEXT",
      description = "Moves only the messages that match.")
  private @Nullable String selector;

  @Option(
      names = "--dry-run",
      description = "Browses and checks the messages, and changes nothing.")
  private boolean dryRun;

  @Option(
      names = "--deserialize",
      description =
          "Allows an ObjectMessage to be deserialized where its bytes cannot be read. Never needed for ActiveMQ Classic or Artemis.")
  private boolean deserialize;

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Messages in one transaction, from 1 to 10000 (${DEFAULT-VALUE}).")
  private int batchSize = 500;

  @Option(
      names = "--idle",
      paramLabel = "TIME",
      description = "A queue is done once it gives nothing for this long (5s).")
  private Duration idle = Duration.ofSeconds(5);

  @Parameters(
      arity = "0..*",
      paramLabel = "QUEUE",
      description = "A queue's JNDI name, or else its own name.")
  private List<String> queues = new ArrayList<>();

  @Override
  public Integer call() throws MigrationException, InterruptedException {
    checkOptions();
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try {
      // It stays open, because a provider's threads go on loading classes after it is closed.
      thread.setContextClassLoader(ProviderLoader.of(jars));
      return migrate() ? 0 : INCOMPLETE;
    } catch (JMSException | JMSRuntimeException | AdminException e) {
      throw new MigrationException(
          "Stopped: "
              + MigrationException.describe(e)
              + " Nothing is lost. Run it again to go on.");
    } catch (NoClassDefFoundError e) {
      throw new MigrationException(
          "The source's client needs the class " + e.getMessage() + ". Add its jar to --jars.");
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  private void checkOptions() {
    require(
        batchSize >= 1 && batchSize <= MAX_BATCH, "--batch must be from 1 to " + MAX_BATCH + ".");
    require(idle.toSeconds() >= 1, "--idle must be at least 1s.");
    require(all == queues.isEmpty(), "Name the queues, or give --all, but not both.");
    require(!all || selector == null, "--selector needs named queues, not --all.");
    require(all || jmxUrl == null, "--jmx is only for --all.");
    require(!follow || !dryRun, "--follow cannot be a dry run.");
    require(
        all || queues.containsAll(newNames.keySet()),
        "--rename names a queue that is not to be moved.");
    require(dryRun || targetUrl != null, "Name the target with --to, or add --dry-run.");
    if (targetUrl != null) {
      try {
        BrokerUrl url = BrokerUrl.parse(targetUrl);
        require(
            !url.isEmbedded() || url.settings().broker(url.name()).persistent(),
            "A target with persistent=false would lose every message.");
      } catch (IllegalArgumentException e) {
        throw new ParameterException(spec.commandLine(), "--to is invalid. " + e.getMessage());
      }
    }
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }

  private boolean migrate() throws JMSException, MigrationException, InterruptedException {
    var options = new QueueMover.Options(selector, batchSize, idle, new MessageCopier(deserialize));
    try (SourceProvider source = SourceProvider.connect(jndiFile, factoryName);
        var target = new TargetBroker(targetUrl)) {
      Map<String, Queue> named = lookUpAll(source);
      if (!dryRun) {
        target.checkLogin();
      }
      if (all) {
        return migrateAll(source, target, options);
      }
      boolean complete = true;
      try (var follower = new Follower()) {
        for (Map.Entry<String, Queue> queue : named.entrySet()) {
          complete &= migrate(source, queue.getKey(), queue.getValue(), target, options, follower);
        }
        if (follow) {
          follower.run(() -> {});
        }
      }
      return complete;
    }
  }

  private boolean migrateAll(SourceProvider source, TargetBroker target, QueueMover.Options options)
      throws JMSException, MigrationException, InterruptedException {
    boolean classic = ActiveMqExtensions.isClassic(source.connection());
    require(
        classic || ActiveMqExtensions.isArtemis(source.connection()),
        "--all works with the clients of ActiveMQ Classic and Artemis. JMS cannot list queues, so name them.");
    require(
        !classic || jmxUrl != null,
        "Classic lists its subscriptions and jobs only over JMX. Give --jmx=HOST:PORT, which createConnector=\"true\" in its <managementContext> opens.");
    require(classic || jmxUrl == null, "Artemis needs no --jmx.");
    try (SourceBroker broker =
        jmxUrl != null ? new ClassicSource(source, jmxUrl) : new ArtemisSource(source)) {
      var mover = new BrokerMover(broker, target, newNames, options, spec.commandLine().getOut());
      require(
          mover.hasQueues(newNames.keySet()),
          "--rename names a queue that the source does not have.");
      if (follow) {
        mover.follow();
        return false;
      }
      return dryRun ? mover.dryRun() : mover.move();
    }
  }

  /** Every name is checked before the first message moves. */
  private Map<String, Queue> lookUpAll(SourceProvider source)
      throws JMSException, MigrationException {
    Map<String, Queue> found = new LinkedHashMap<>();
    for (String name : queues) {
      Queue queue = source.queue(name);
      require(
          !ActiveMqExtensions.standsForSeveral(queue),
          Printable.quote(queue.getQueueName())
              + " stands for several queues, which would arrive as one. Name each queue by itself.");
      found.put(name, queue);
    }
    return found;
  }

  private boolean migrate(
      SourceProvider source,
      String name,
      Queue queue,
      TargetBroker target,
      QueueMover.Options options,
      Follower follower)
      throws JMSException, MigrationException {
    String oldName = queue.getQueueName();
    String newName = newNames.getOrDefault(name, oldName);
    String renamed = newName.equals(oldName) ? "" : " to " + Printable.quote(newName);
    var report =
        new MigrationReport(Printable.quote(oldName) + renamed, spec.commandLine().getOut());
    Session session = source.openSession();
    var mover = new QueueMover(session, queue, options, report);
    if (follow) {
      Connection connection = target.connectToMove(oldName);
      Transfer transfer =
          mover.follow(connection.createSession(Session.SESSION_TRANSACTED), newName);
      follower.add(oldName, new Follower.Link(transfer, report, connection::close));
      return true;
    }
    boolean complete = dryRun ? mover.dryRun() : move(mover, target, oldName, newName);
    session.close();
    return complete;
  }

  private static boolean move(QueueMover mover, TargetBroker target, String oldName, String newName)
      throws JMSException, MigrationException {
    try (Connection connection = target.connectToMove(oldName)) {
      return mover.moveTo(connection.createSession(Session.SESSION_TRANSACTED), newName);
    }
  }
}
