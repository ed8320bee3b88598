package io.spillway.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.client.message.SpillwayObjectMessage;
import io.spillway.config.Printable;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Base64;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * Shows messages, one to a line. Nothing in a message can act on the terminal, unless it is asked
 * for raw.
 */
final class MessagePrinter {
  private static final Base64.Encoder BASE64 = Base64.getEncoder();

  /** A multiple of three, so that the pieces' Base64 can be joined. */
  private static final int PIECE_BYTES = 3 << 16;

  @Option(names = "--headers", description = "Shows the headers and properties before each body.")
  private boolean headers;

  @Option(
      names = "--raw",
      description = "Writes text and bytes bodies exactly, with nothing between them.")
  private boolean raw;

  /** Returns only if the message has been written, so that it may then be acknowledged. */
  @SuppressWarnings("JdkObsolete") // JMS lists properties with an Enumeration.
  void print(Message message, CommandLine command) throws JMSException, IOException {
    PrintWriter out = command.getOut();
    if (raw && message instanceof BytesMessage bytes) {
      printBytes(bytes, command);
    } else if (raw) {
      System.out.writeBytes(rawText(message));
    } else {
      var line = new StringJoiner(" ");
      if (headers) {
        line.add(String.valueOf(message.getJMSMessageID()))
            .add("time=" + Instant.ofEpochMilli(message.getJMSTimestamp()))
            .add("priority=" + message.getJMSPriority())
            .add("correlationId=" + message.getJMSCorrelationID());
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
          String name = (String) names.nextElement();
          line.add(name + "=" + describe(message.getObjectProperty(name)));
        }
      }
      out.print(Printable.escape(line.add(describeBody(message)).toString()));
      if (message instanceof BytesMessage bytes) {
        printBytes(bytes, command);
      }
      out.println();
    }
    checkWritten(out);
  }

  /** Prints a body of any length, piece by piece. */
  private void printBytes(BytesMessage message, CommandLine command)
      throws JMSException, IOException {
    long length = message.getBodyLength();
    try (var bar = new ProgressBar(command.getErr(), "Receiving")) {
      for (long done = 0; done < length; ) {
        byte[] piece = new byte[(int) Math.min(PIECE_BYTES, length - done)];
        done += message.readBytes(piece);
        if (raw) {
          System.out.writeBytes(piece);
        } else {
          command.getOut().print(BASE64.encodeToString(piece));
        }
        if (length > PIECE_BYTES) {
          checkWritten(command.getOut());
          bar.report(done, length);
        }
      }
    }
  }

  private static void checkWritten(PrintWriter out) throws IOException {
    if (out.checkError() || System.out.checkError()) {
      throw new IOException("Standard output takes no more. The message stays in its queue.");
    }
  }

  private static byte[] rawText(Message message) throws JMSException, IOException {
    if (message instanceof TextMessage text) {
      return Objects.requireNonNullElse(text.getText(), "").getBytes(UTF_8);
    }

    String id = message.getJMSMessageID();
    throw new IOException("Message " + id + " has neither text nor bytes, and stays in its queue.");
  }

  /** Describes the whole body, uncut, since {@code receive} then removes the message. */
  @SuppressWarnings("JdkObsolete") // JMS lists names with an Enumeration.
  private static String describeBody(Message message) throws JMSException {
    if (message instanceof TextMessage text) {
      return Objects.requireNonNullElse(text.getText(), "");
    }
    if (message instanceof BytesMessage) {
      return describe(new byte[0]); // The bytes themselves follow in pieces.
    }
    if (message instanceof MapMessage map) {
      var entries = new StringJoiner(", ", "{", "}");
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        entries.add(name + "=" + describe(map.getObject(name)));
      }
      return entries.toString();
    }
    if (message instanceof StreamMessage stream) {
      return describeValues(stream);
    }
    // An object is never deserialized to be shown.
    byte[] object = message instanceof SpillwayObjectMessage it ? it.serializedBytes() : null;
    return object == null ? "(no body)" : "serialized:" + BASE64.encodeToString(object);
  }

  private static String describeValues(StreamMessage stream) throws JMSException {
    var values = new StringJoiner(", ", "[", "]");
    try {
      while (true) {
        values.add(describe(stream.readObject()));
      }
    } catch (MessageEOFException end) { // JMS has no other way to tell.
      return values.toString();
    }
  }

  private static String describe(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> entry.getKey() + "=" + describe(entry.getValue()))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream()
          .map(MessagePrinter::describe)
          .collect(Collectors.joining(", ", "[", "]"));
    }
    return value instanceof byte[] bytes
        ? "base64:" + BASE64.encodeToString(bytes)
        : String.valueOf(value);
  }
}
