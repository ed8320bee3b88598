package io.spillway.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.client.message.StreamProperties;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Sends messages from the command line. */
@Command(name = "send", description = "Sends a text, a file, or else each line of standard input.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SendCommand implements Callable<Integer> {
  private static final int MESSAGES_PER_COMMIT = 1000;

  @Spec private CommandSpec spec;
  @Mixin private BrokerOptions broker;

  @Parameters(
      index = "0",
      paramLabel = "DESTINATION",
      description = "A queue, or with --topic a topic.")
  private String name;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TEXT",
      description = "The body of a text message.")
  private @Nullable String text;

  @Option(names = "--file", paramLabel = "FILE", description = "The body of a bytes message.")
  private @Nullable Path file;

  @Option(names = "--topic", description = "Publishes to a topic.")
  private boolean topic;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "How often to send the text or file. Default: 1.")
  private long count = 1;

  @Option(names = "--property", paramLabel = "NAME=TEXT", description = "A string property.")
  private Map<String, String> properties = new LinkedHashMap<>();

  @Option(names = "--correlation-id", paramLabel = "TEXT", description = "The JMSCorrelationID.")
  private @Nullable String correlationId;

  @Option(names = "--priority", paramLabel = "0-9", description = "Default: 4.")
  private int priority = Message.DEFAULT_PRIORITY;

  @Option(names = "--time-to-live", paramLabel = "DURATION", description = "Default: for ever.")
  private Duration timeToLive = Duration.ZERO;

  @Option(
      names = "--delay",
      paramLabel = "DURATION",
      description = "How long until it may be delivered.")
  private Duration delay = Duration.ZERO;

  @Option(names = "--non-persistent", description = "It need not survive a crash.")
  private boolean nonPersistent;

  private long committed;

  @Override
  public Integer call() throws IOException, JMSException {
    checkOptions();
    try (var factory = broker.factory();
        JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      sendAll(context);
    } catch (CharacterCodingException e) {
      throw new IOException("Standard input is not UTF-8. To send bytes, use --file.", e);
    } finally {
      String noun = committed == 1 ? " message" : " messages";
      spec.commandLine().getErr().println("Sent " + committed + noun);
    }
    return CommandLine.ExitCode.OK;
  }

  private void checkOptions() {
    if ((text != null && file != null) || count < 1) {
      throw new IllegalArgumentException(
          "Give a text or --file but not both, and a --count of 1 or more.");
    }
    if (count > 1 && text == null && file == null) {
      throw new IllegalArgumentException(
          "--count repeats a text or --file. Each line of standard input is sent once.");
    }
    if (count > 1 && file != null && Files.exists(file) && !Files.isRegularFile(file)) {
      throw new IllegalArgumentException(
          "--count needs a regular --file, since it is read for each message.");
    }
    if (!timeToLive.isZero() && timeToLive.compareTo(delay) <= 0) {
      throw new IllegalArgumentException(
          "The message would expire before it is due: --time-to-live must be longer than --delay.");
    }
    if (broker.losesMessagesAtExit()) {
      throw new IllegalArgumentException(
          "A vm:// broker with persistent=false would lose the message when this command ends.");
    }
  }

  private void sendAll(JMSContext context) throws IOException, JMSException {
    Destination destination = topic ? context.createTopic(name) : context.createQueue(name);
    JMSProducer producer =
        context
            .createProducer()
            .setDeliveryMode(nonPersistent ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT)
            .setPriority(priority)
            .setTimeToLive(timeToLive.toMillis())
            .setDeliveryDelay(delay.toMillis())
            .setJMSCorrelationID(correlationId);
    properties.forEach(producer::setProperty);
    boolean fromInput = text == null && file == null;
    var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8.newDecoder()));
    try (var bar = new ProgressBar(spec.commandLine().getErr(), "Sending")) {
      long sent = 0;
      for (String body = fromInput ? lines.readLine() : text;
          fromInput ? body != null : sent < count;
          body = fromInput ? lines.readLine() : text) {
        if (file != null) {
          producer.send(destination, streamed(context, file, sent, bar));
        } else {
          producer.send(destination, body);
        }
        // A line that is typed, or comes slowly down a pipe, does not wait for the next.
        if (++sent % MESSAGES_PER_COMMIT == 0 || (fromInput ? !lines.ready() : sent == count)) {
          context.commit();
          committed = sent;
          bar.report(sent, fromInput ? -1 : count);
        }
      }
      context.commit();
      committed = sent;
    }
  }

  /** Returns a message that reads the file as it is sent, after so many copies of it. */
  private Message streamed(JMSContext context, Path path, long copiesSent, ProgressBar bar)
      throws IOException, JMSException {
    long size = Files.size(path);
    Message message = context.createBytesMessage();
    message.setObjectProperty(
        StreamProperties.INPUT_STREAM,
        new FilterInputStream(Files.newInputStream(path)) {
          private long bytesRead = copiesSent * size;

          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            int read = in.read(target, offset, length);
            bytesRead += Math.max(read, 0);
            bar.report(bytesRead, count * size);
            return read;
          }
        });
    return message;
  }
}
