package io.spillway.server.cli;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Takes messages and prints them. */
@Command(
    name = "receive",
    description = "Takes messages and prints them. Each is acknowledged only once it is printed.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReceiveCommand implements Callable<Integer> {
  private static final int MESSAGES_PER_COMMIT = 100;

  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions broker;
  @Mixin private MessagePrinter printer;

  @Parameters(paramLabel = "DESTINATION", description = "A queue, or with --topic a topic.")
  private String name;

  @Option(names = "--topic", description = "Subscribes to a topic.")
  private boolean topic;

  @Option(
      names = "--selector",
      paramLabel = "SELECTOR",
      description = "Takes only the messages that match.")
  private @Nullable String selector;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Stops after this many. Default: when the timeout passes.")
  private @Nullable Long count;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long to wait for each message; 0 for ever. Default: 1s.")
  private Duration timeout = Duration.ofSeconds(1);

  @Override
  public Integer call() throws JMSException, IOException {
    long wanted = Main.countOrAll(count);
    long received = 0;
    try (var factory = broker.factory();
        JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer =
          context.createConsumer(
              topic ? context.createTopic(name) : context.createQueue(name), selector);
      while (received < wanted) {
        Message message = received % MESSAGES_PER_COMMIT == 0 ? null : consumer.receiveNoWait();
        if (message == null) {
          context.commit();
          message = consumer.receive(timeout.toMillis());
        }
        if (message == null) {
          break;
        }
        printer.print(message, spec.commandLine());
        received++;
      }
      context.commit();
    }
    return count != null && received < wanted ? Main.INCOMPLETE : CommandLine.ExitCode.OK;
  }
}
