package io.spillway.tools;

import io.spillway.broker.destination.Definition;
import io.spillway.config.Printable;
import io.spillway.journal.Payload;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import io.spillway.selector.Selector;
import io.spillway.store.body.BodyFiles;
import io.spillway.store.body.BodyWriter;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.HorizonCommand;
import io.spillway.store.command.Target;
import io.spillway.store.index.MessageKey;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Turns the lines of an export into the commands of a new store. */
final class Importer {
  private static final int MESSAGES_PER_REPORT = 1024;

  /** Messages that may have been delivered are numbered below this, and all others above. */
  private static final long HORIZON = 1L << 40;

  private final LineSource lines;
  private final Consumer<List<Command>> sink;
  private final Supplier<BodyFiles> bodies;
  private final Progress progress;
  private final Set<Object> names = new HashSet<>();
  private final boolean[] priorityPastHorizon = new boolean[MessageKey.BUCKETS];
  private long lastNumber;
  private long queueId;
  private long messages;
  private boolean inDuplicateIds;
  private long markers;

  Importer(Reader in, Consumer<List<Command>> sink, Supplier<BodyFiles> bodies, Progress progress) {
    this.lines =
        new LineSource(in, Math.min(Runtime.getRuntime().maxMemory() / 10, Payload.MAX_SIZE));
    this.sink = sink;
    this.bodies = bodies;
    this.progress = progress;
  }

  /** Returns how many messages it read, not counting the markers that remember duplicate ids. */
  long run() throws IOException {
    try {
      ExportLine header = next();
      if (!header.type().equals(ExportLine.HEADER)
          || !ExportLine.READABLE_VERSIONS.contains(header.takeRaw("version"))) {
        throw new IllegalArgumentException(
            "an export that this release reads starts with '%s version=%s', or a lower version"
                .formatted(ExportLine.HEADER, ExportLine.VERSION));
      }
      ExportLine line = next();
      for (; !line.type().equals("end"); line = next()) {
        apply(line);
      }
      checkEnd(line);
      progress.report(messages, messages);
      return messages - markers;
    } catch (IllegalArgumentException | MalformedMessageException e) {
      throw new StoreToolException(
          "Line %s of the export cannot be imported: %s. Nothing has been imported."
              .formatted(lines.number(), e.getMessage()),
          e);
    }
  }

  private ExportLine next() throws IOException {
    String text = lines.next();
    if (text == null) {
      throw new IllegalArgumentException("the file stops before its 'end' line");
    }
    return ExportLine.parse(text);
  }

  private void apply(ExportLine line) throws IOException {
    switch (line.type()) {
      case "message" -> add(line);
      case "queue" -> {
        String name = destinationName(line.take("name"));
        define(new Definition.Queue(name, line.takeFlagIfPresent("paused")), Address.queue(name));
      }
      case "subscription" -> defineSubscription(line);
      case ExportLine.JOBS -> define(new Definition.Jobs(), line.type());
      case ExportLine.DUPLICATE_IDS -> define(new Definition.DuplicateIds(), line.type());
      case ExportLine.BODY ->
          throw new IllegalArgumentException("the message before it has no more body to come");
      default ->
          throw new IllegalArgumentException("no line starts with " + Printable.quote(line.type()));
    }
    refuseOtherFields(line);
  }

  private static void refuseOtherFields(ExportLine line) {
    if (!line.fields().isEmpty()) {
      throw new IllegalArgumentException(
          "there is no field " + Printable.quote(line.fields().keySet().iterator().next()));
    }
  }

  private void defineSubscription(ExportLine line) {
    String name = line.take("name");
    String clientId = line.takeIfPresent("clientId");
    String selector = line.takeIfPresent("selector");
    Address topic = Address.topic(destinationName(line.take("topic")));
    String checked = selector == null ? null : Selector.compile(selector).text();
    define(
        new Definition.Subscription(
            clientId,
            name,
            line.takeFlag("shared"),
            topic,
            checked,
            line.takeFlag("noLocal"),
            line.takeIfPresent("owner"),
            line.takeFlagIfPresent("paused")),
        Arrays.asList(clientId, name));
  }

  private static String destinationName(String name) {
    if (name.isEmpty() || name.length() > Address.MAX_NAME_LENGTH) {
      throw new IllegalArgumentException(
          "a destination's name has 1 to " + Address.MAX_NAME_LENGTH + " characters");
    }
    return name;
  }

  private void define(Definition definition, Object uniqueName) {
    if (!names.add(uniqueName)) {
      throw new IllegalArgumentException("that queue or subscription has come before");
    }
    queueId = ++lastNumber;
    inDuplicateIds = definition instanceof Definition.DuplicateIds;
    Arrays.fill(priorityPastHorizon, false);
    sink.accept(
        List.of(
            new DefineCommand(queueId, definition.encode()), new HorizonCommand(queueId, HORIZON)));
  }

  private void add(ExportLine line) throws IOException {
    if (queueId == 0) {
      throw new IllegalArgumentException("a message comes before any queue");
    }
    EncodedMessage message = EncodedMessage.parse(Base64.getDecoder().decode(line.takeRaw("data")));
    int deliveries = (int) line.takeNumber("deliveries", Integer.MAX_VALUE);
    var target = new Target(queueId, deliveries, line.takeNumber("notBefore", Long.MAX_VALUE));
    int priority = message.priority();
    priorityPastHorizon[priority] |=
        !line.takeFlag("inDoubt"); // Sequences must follow the order of the lines.
    long sequence = ++lastNumber + (priorityPastHorizon[priority] ? HORIZON : 0);
    long key = MessageKey.of(priority, sequence);
    refuseOtherFields(line);
    if (message.hasBodyPointer()) {
      message = message.withBodyPointer(readBody(message.fullBodyLength()));
    }
    var add =
        new AddMessageCommand(key, AddMessageCommand.NO_TRANSACTION, List.of(target), message);
    sink.accept(List.of(add));
    markers += inDuplicateIds ? 1 : 0;
    if (++messages % MESSAGES_PER_REPORT == 0) {
      progress.report(messages, -1);
    }
  }

  /** Writes the body lines that follow a message to a new file. Its old pointer means nothing. */
  private BodyPointer readBody(long length) throws IOException {
    BodyFiles files = bodies.get();
    try (BodyWriter writer = files.create(files.newId(), true)) {
      long left = length;
      do {
        ExportLine line = next();
        if (!line.type().equals(ExportLine.BODY)) {
          throw new IllegalArgumentException(
              "the message before it lacks %s bytes of its body".formatted(left));
        }
        byte[] piece = Base64.getDecoder().decode(line.takeRaw("data"));
        refuseOtherFields(line);
        if (piece.length > left) {
          throw new IllegalArgumentException(
              "it goes past the end of a body of %s bytes".formatted(length));
        }
        writer.write(piece, 0, piece.length);
        left -= piece.length;
      } while (left > 0);
      return writer.finish();
    }
  }

  private void checkEnd(ExportLine end) throws IOException {
    if (end.takeNumber("queues", Long.MAX_VALUE) != names.size()
        || end.takeNumber("messages", Long.MAX_VALUE) != messages) {
      throw new IllegalArgumentException(
          "its counts are not the %s queues and %s messages that came before it"
              .formatted(names.size(), messages));
    }
    if (lines.next() != null) {
      throw new IllegalArgumentException("it comes after the 'end' line");
    }
  }
}
