package io.spillway.server.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Printable;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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
      "Moves queues from another JMS provider into Spillway.",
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
      arity = "1..*",
      paramLabel = "QUEUE",
      description = "A queue's JNDI name, or else its own name.")
  private List<String> queues;

  @Override
  public Integer call() throws MigrationException {
    checkOptions();
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try {
      // It stays open, because a provider's threads go on loading classes after it is closed.
      thread.setContextClassLoader(ProviderLoader.of(jars));
      return migrate() ? 0 : INCOMPLETE;
    } catch (JMSException | JMSRuntimeException e) {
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
    require(
        queues.containsAll(newNames.keySet()), "--rename names a queue that is not to be moved.");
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

  private boolean migrate() throws JMSException, MigrationException {
    boolean complete = true;
    try (SourceProvider source = SourceProvider.connect(jndiFile, factoryName);
        var target =
            targetUrl == null
                ? new SpillwayConnectionFactory()
                : new SpillwayConnectionFactory(targetUrl)) {
      for (Map.Entry<String, Queue> queue : lookUpAll(source).entrySet()) {
        complete &= migrate(source, queue.getKey(), queue.getValue(), target);
      }
    }
    return complete;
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
      SourceProvider source, String name, Queue queue, SpillwayConnectionFactory target)
      throws JMSException, MigrationException {
    String oldName = queue.getQueueName();
    String newName = newNames.getOrDefault(name, oldName);
    String renamed = newName.equals(oldName) ? "" : " to " + Printable.quote(newName);
    var report =
        new MigrationReport(Printable.quote(oldName) + renamed, spec.commandLine().getOut());
    var options = new QueueMover.Options(selector, batchSize, idle, new MessageCopier(deserialize));
    Session session = source.openSession();
    var mover = new QueueMover(session, queue, options, report);
    boolean complete = dryRun ? mover.dryRun() : move(mover, target, oldName, newName);
    session.close();
    return complete;
  }

  private static boolean move(
      QueueMover mover, SpillwayConnectionFactory target, String oldName, String newName)
      throws JMSException, MigrationException {
    // The client id acts as a lock: two runs on one queue would mix its order and its in-doubt log.
    target.setClientID("spillway-migrate-" + UUID.nameUUIDFromBytes(oldName.getBytes(UTF_8)));
    try (Connection connection = target.createConnection()) {
      connection.start();
      return mover.moveTo(connection.createSession(Session.SESSION_TRANSACTED), newName);
    } catch (InvalidClientIDException e) {
      throw new MigrationException(
          "Another run is moving " + Printable.quote(oldName) + ". Wait for it to end.");
    }
  }
}
