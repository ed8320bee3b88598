package io.spillway.protocol.amqp.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.BodyPointer;
import io.spillway.message.BodyType;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Envelope;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import io.spillway.message.ValueWriter;
import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.protocol.amqp.message.MessageHead.Field;
import io.spillway.protocol.foreign.Scheduling;
import io.spillway.protocol.foreign.WrappedProperties;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Translates one message from an AMQP client. Bytes and text are copied once, from the frame into
 * the stored message, or go to an upload as they arrive. Its methods throw {@link BrokerException}
 * for a message that cannot be taken. Used by one thread at a time.
 */
public final class InboundMessage {
  private static final Pattern TEXTUAL =
      Pattern.compile(
          "(text/[^;]+|application/([^;]*\\+)?(json|xml))\\s*(;\\s*charset=\"?(utf-8|us-ascii)\"?\\s*)?",
          Pattern.CASE_INSENSITIVE);

  private static final int MAX_CONTENT_TYPE_LENGTH = 255;
  private static final long ID_ORIGIN = new SecureRandom().nextLong();
  private static final AtomicLong LAST_ID = new AtomicLong();

  private final byte[] bytes;
  private final int end;
  private final MessageHead head;
  private final Address destination;
  private final JmsValues values = new JmsValues();
  private final Map<String, @Nullable Object> properties = new LinkedHashMap<>(0);
  private final BodyScanner scanner;

  private InboundMessage(byte[] bytes, int start, int end, @Nullable Address target) {
    this.bytes = bytes;
    this.end = end;
    this.head = new MessageHead(bytes, start, end);
    this.destination = target != null ? target : addressedTo(head);
    this.scanner = new BodyScanner(mayBeText(head));
  }

  /**
   * Translates a message that has arrived whole.
   *
   * @param target the link's destination; null if the message names its own
   */
  public static EncodedMessage translate(
      byte[] bytes, int start, int end, @Nullable Address target) {
    return refusing(() -> new InboundMessage(bytes, start, end, target).whole());
  }

  /** Takes the start of a long message. Returns null if it can be translated only whole. */
  public static @Nullable InboundMessage ifStreamable(byte[] start, @Nullable Address target) {
    try {
      var message = new InboundMessage(start, 0, start.length, target);
      return BodyScanner.takes(start, message.head.bodyStart(), start.length) ? message : null;
    } catch (ProtocolViolationException headIsIncomplete) {
      return null;
    }
  }

  private static <T> T refusing(Supplier<T> step) {
    try {
      return step.get();
    } catch (ProtocolViolationException e) {
      String text = "The message was refused, since its sender broke a rule of AMQP or a limit: ";
      throw new BrokerException(Reason.INVALID_MESSAGE, text + e.getMessage() + ".", e);
    } catch (IllegalArgumentException e) {
      throw new BrokerException(Reason.INVALID_MESSAGE, String.valueOf(e.getMessage()), e);
    }
  }

  private static Address addressedTo(MessageHead head) {
    String to = head.text(Field.TO);
    if (to == null) {
      throw new BrokerException(
          Reason.INVALID_DESTINATION,
          "The link has no target address, so each message needs one in its 'to' field.");
    }
    return Addresses.parse(to, head.destinationKind);
  }

  // A body that goes to a file

  /** Opens the upload for its body, which the caller closes. */
  public BodyUpload beginUpload(BodyLink bodies) {
    return bodies.upload(destination, head.durable);
  }

  /** Returns the content of the body in what {@link #ifStreamable} was given. */
  public ByteBuffer firstContent() {
    return nextContent(bytes, head.bodyStart(), end);
  }

  /** Returns the content of the body in the message's next bytes. */
  public ByteBuffer nextContent(byte[] more, int start, int limit) {
    return refusing(() -> scanner.feed(more, start, limit));
  }

  /** Returns about how much heap it holds during an upload. */
  public long heapBytes() {
    return bytes.length + scanner.heapBytes();
  }

  /** Returns the message whose body has been uploaded. */
  public EncodedMessage withBody(BodyPointer pointer) {
    return refusing(() -> build(scanner.finish(head), Body.pointer(typeOfContent(), pointer)));
  }

  // A body that is here

  private EncodedMessage whole() {
    return BodyScanner.takes(bytes, head.bodyStart(), end) ? withContent() : withValues();
  }

  private EncodedMessage withContent() {
    ByteBuffer content = scanner.feed(bytes, head.bodyStart(), end);
    OriginalForm form = scanner.finish(head);
    return build(
        form,
        new Body(
            typeOfContent(),
            content.array(),
            content.arrayOffset() + content.position(),
            content.remaining()));
  }

  private static boolean mayBeText(MessageHead head) {
    String type = head.text(Field.CONTENT_TYPE);
    return head.jmsType != null
        ? head.jmsType == BodyType.TEXT
        : type != null
            && type.length() <= MAX_CONTENT_TYPE_LENGTH
            && TEXTUAL.matcher(type).matches();
  }

  private BodyType typeOfContent() {
    if (scanner.isText()) {
      return BodyType.TEXT;
    }
    return CarriedProperties.SERIALIZED_OBJECT.equals(head.text(Field.CONTENT_TYPE))
        ? BodyType.OBJECT
        : BodyType.BYTES;
  }

  private EncodedMessage withValues() {
    int start = head.bodyStart();
    int bodyEnd = checkValueSections();
    Body body = translateValues(new ValueReader(bytes, start, bodyEnd), bodyEnd - start);
    if (body != null) {
      ByteBuffer original = ByteBuffer.wrap(bytes, start, end - start);
      return build(new OriginalForm(head.passedOn(), List.of(), original), body);
    }
    properties.put(CarriedProperties.ENCODED_BODY, true);
    var all = new OriginalForm.Run(ByteBuffer.allocate(0), bodyEnd - start, 1);
    ByteBuffer footer = ByteBuffer.wrap(bytes, bodyEnd, end - bodyEnd);
    return build(
        new OriginalForm(head.passedOn(), List.of(all), footer),
        Body.bytes(bytes, start, bodyEnd - start));
  }

  /** Checks one value or any number of sequences, and the footer. Returns where that begins. */
  private int checkValueSections() {
    var in = new ValueReader(bytes, head.bodyStart(), end);
    int bodyEnd = in.position();
    Section last = null;
    while (in.hasMore()) {
      Section section = Section.read(in);
      if (last == null ? section == Section.FOOTER : (last != section || last == Section.VALUE)) {
        break;
      }
      section.check(in);
      last = section;
      bodyEnd = in.position();
    }
    BodyScanner.checkFooter(new ValueReader(bytes, bodyEnd, end));
    return bodyEnd;
  }

  /** Returns null for a list that has maps or lists in it, which a stream cannot have. */
  private @Nullable Body translateValues(ValueReader in, int size) {
    var out = new ValueWriter(size);
    BodyType type = null;
    while (in.hasMore()) {
      int code = in.code();
      if (ValueReader.isMap(code)) {
        type = BodyType.MAP;
        values.copyElements(in, code, out);
      } else if (ValueReader.isCompound(code)) {
        type = BodyType.STREAM;
        if (values.copyElements(in, code, out)) {
          return null;
        }
      } else if (code != ValueReader.NULL) {
        type = BodyType.STREAM;
        values.copy(in, code, out);
      }
    }
    return type != null ? out.toBody(type) : emptyBody();
  }

  private Body emptyBody() {
    return switch (requireNonNullElse(head.jmsType, BodyType.NONE)) {
      case NONE -> Body.NONE;
      case TEXT -> Body.text(null);
      case BYTES -> Body.bytes(new byte[0]);
      case MAP -> Body.map(Map.of());
      case STREAM -> Body.stream(List.of());
      case OBJECT -> Body.object(null);
    };
  }

  // Headers and properties

  private EncodedMessage build(OriginalForm form, Body body) {
    long now = System.currentTimeMillis();
    long timestamp = head.number(Field.CREATION_TIME);
    long expiration = head.number(Field.EXPIRY_TIME);
    expiration = expiration == 0 && head.timeToLive > 0 ? now + head.timeToLive : expiration;
    long deliveryTime = Math.max(head.deliveryTime, Schedule.after(now, head.deliveryDelay));
    MessageBuilder builder =
        new MessageBuilder(destination)
            .persistent(head.durable)
            .priority(head.priority)
            .timestamp(timestamp)
            .expiration(expiration)
            .deliveryTime(deliveryTime)
            .delayed(deliveryTime > now)
            .type(head.text(Field.SUBJECT))
            .replyTo(replyTo());
    setIds(builder);
    gatherProperties();
    long notBefore = deliveryTime;
    if (!head.schedule.isEmpty()) {
      // As in Classic, the annotations' delay is then the schedule's own.
      head.schedule.forEach(properties::putIfAbsent);
      if (deliveryTime > now) {
        properties.putIfAbsent(Schedule.DELAY, deliveryTime - now);
        notBefore = 0;
      }
    }
    // Classic's delay moves the expiry, which the original properties then no longer give.
    boolean amended =
        expiration > 0
            && (properties.containsKey(Schedule.DELAY) || properties.containsKey(Schedule.PERIOD));
    if (!properties.isEmpty()) {
      var sent = new Scheduling.Sent(timestamp, expiration, notBefore, head.durable);
      Scheduling.apply(sent, properties, builder, now);
      builder.properties(properties);
    }
    return builder.envelope(new Envelope(form.encode(), amended)).body(body).build();
  }

  private @Nullable Address replyTo() {
    String given = head.text(Field.REPLY_TO);
    Address address = given == null ? null : Addresses.parseUnchecked(given, head.replyKind);
    return address != null && Address.isValidName(address.name()) ? address : null;
  }

  private void setIds(MessageBuilder builder) {
    Object id = head.field(Field.MESSAGE_ID);
    if (id != null) {
      builder.messageId(MessageIds.messageIdOf(id));
    } else {
      builder.compactId(new CompactId(ID_ORIGIN, LAST_ID.incrementAndGet()));
    }
    Object correlationId = head.field(Field.CORRELATION_ID);
    if (correlationId != null) {
      builder.correlationId(MessageIds.correlationIdOf(correlationId));
    }
  }

  private void gatherProperties() {
    head.forEachProperty((name, value) -> properties.put(name, values.read(value)));
    properties.remove("JMSXDeliveryCount");
    WrappedProperties.wrap(properties);
    carry(CarriedProperties.GROUP_ID, head.text(Field.GROUP_ID));
    if (head.number(Field.GROUP_SEQUENCE) != 0) {
      properties.put(CarriedProperties.GROUP_SEQUENCE, (int) head.number(Field.GROUP_SEQUENCE));
    }
    if (head.field(Field.USER_ID) instanceof byte[] user && user.length > 0) {
      properties.put(CarriedProperties.USER_ID, new String(user, UTF_8));
    }
    String type = head.text(Field.CONTENT_TYPE);
    if (!CarriedProperties.OCTET_STREAM.equals(type)
        && !CarriedProperties.SERIALIZED_OBJECT.equals(type)) {
      carry(CarriedProperties.CONTENT_TYPE, type);
    }
    carry(CarriedProperties.CONTENT_ENCODING, head.text(Field.CONTENT_ENCODING));
    carry(CarriedProperties.REPLY_TO_GROUP_ID, head.text(Field.REPLY_TO_GROUP_ID));
  }

  private void carry(String name, @Nullable String value) {
    if (value != null) {
      properties.put(name, value);
    }
  }
}
