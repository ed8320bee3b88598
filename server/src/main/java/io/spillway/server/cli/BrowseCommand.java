package io.spillway.server.cli;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.util.Enumeration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints a queue's messages and leaves them there. */
@Command(name = "browse", description = "Prints a queue's waiting messages, and leaves them there.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BrowseCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions broker;
  @Mixin private MessagePrinter printer;

  @Parameters(paramLabel = "QUEUE")
  private String name;

  @Option(
      names = "--selector",
      paramLabel = "SELECTOR",
      description = "Shows only the messages that match.")
  private @Nullable String selector;

  @Option(names = "--count", paramLabel = "N", description = "Stops after this many. Default: all.")
  private @Nullable Long count;

  @Override
  @SuppressWarnings("JdkObsolete") // JMS browses with an Enumeration.
  public Integer call() throws JMSException, IOException {
    long wanted = Main.countOrAll(count);
    long shown = 0;
    try (var factory = broker.factory();
        JMSContext context = factory.createContext()) {
      Enumeration<?> messages =
          context.createBrowser(context.createQueue(name), selector).getEnumeration();
      for (; shown < wanted && messages.hasMoreElements(); shown++) {
        printer.print((Message) messages.nextElement(), spec.commandLine());
      }
    }
    return count != null && shown < wanted ? Main.INCOMPLETE : CommandLine.ExitCode.OK;
  }
}
