package io.spillway.protocol.amqp.message;

import io.spillway.message.Address;
import io.spillway.message.BodyType;
import io.spillway.message.Schedule;
import io.spillway.protocol.amqp.codec.ValueBuffer;
import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.protocol.foreign.WrappedProperties;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The sections that come before a message's body, checked and read. Used by one thread. */
final class MessageHead {
  static final String JMS_TYPE = "x-opt-jms-msg-type";
  static final String JMS_DESTINATION = "x-opt-jms-dest";
  static final String JMS_REPLY_TO = "x-opt-jms-reply-to";
  static final String DELIVERY_TIME = "x-opt-delivery-time";
  static final String DELIVERY_DELAY = "x-opt-delivery-delay";

  // ActiveMQ Classic's annotations for its scheduler.
  private static final String DELIVERY_CRON = "x-opt-delivery-cron";
  private static final String DELIVERY_PERIOD = "x-opt-delivery-period";
  private static final String DELIVERY_REPEAT = "x-opt-delivery-repeat";
  private static final Set<String> SCHEDULING =
      Set.of(DELIVERY_DELAY, DELIVERY_CRON, DELIVERY_PERIOD, DELIVERY_REPEAT);

  /** The values of {@link #JMS_TYPE}, from 0. */
  static final List<BodyType> JMS_TYPES =
      List.of(
          BodyType.NONE,
          BodyType.OBJECT,
          BodyType.MAP,
          BodyType.BYTES,
          BodyType.STREAM,
          BodyType.TEXT);

  private static final int DEFAULT_PRIORITY = 4;
  private static final int MAX_PRIORITY = 9;

  /** The fields of the properties section, in their order. */
  enum Field {
    MESSAGE_ID,
    USER_ID,
    TO,
    SUBJECT,
    REPLY_TO,
    CORRELATION_ID,
    CONTENT_TYPE,
    CONTENT_ENCODING,
    EXPIRY_TIME,
    CREATION_TIME,
    GROUP_ID,
    GROUP_SEQUENCE,
    REPLY_TO_GROUP_ID;

    private static final List<Field> ALL = List.of(values());
  }

  private final byte[] bytes;
  private final Map<Field, Object> fields = new EnumMap<>(Field.class);

  // Offsets. A section that is absent begins and ends where the next one begins.
  private int annotationsStart;
  private int annotationsEnd;
  private int bodyStart;
  private int applicationPropertiesAt = -1;

  boolean durable;
  int priority = DEFAULT_PRIORITY;
  long timeToLive;
  @Nullable BodyType jmsType;
  Address.@Nullable Kind destinationKind;
  Address.@Nullable Kind replyKind;
  long deliveryTime;
  long deliveryDelay;

  /** The scheduling properties that the annotations stand for. */
  final Map<String, Object> schedule = new HashMap<>(0);

  MessageHead(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.annotationsStart = start;
    this.annotationsEnd = start;
    this.bodyStart = start;
    var in = new ValueReader(bytes, start, end);
    Section last = null;
    while (in.hasMore()) {
      Section section = Section.read(in);
      if (!section.precedesBody()) {
        break;
      }
      if (last != null && section.compareTo(last) <= 0) {
        throw section.outOfOrder();
      }
      last = section;
      int valueAt = in.position();
      section.check(in);
      bodyStart = in.position();
      read(section, new ValueReader(bytes, valueAt, bodyStart));
    }
  }

  private void read(Section section, ValueReader in) {
    switch (section) {
      case HEADER -> readHeader(in);
      case MESSAGE_ANNOTATIONS -> readAnnotations(in);
      case PROPERTIES -> readFields(in);
      case APPLICATION_PROPERTIES -> applicationPropertiesAt = in.position();
      default -> {} // Delivery annotations are for this hop, which acts on none.
    }
    if (section.compareTo(Section.MESSAGE_ANNOTATIONS) <= 0) {
      annotationsStart = section == Section.MESSAGE_ANNOTATIONS ? annotationsStart : bodyStart;
      annotationsEnd = bodyStart;
    }
  }

  private void readHeader(ValueReader in) {
    int count = in.enter(in.code());
    durable = count > 0 && Boolean.TRUE.equals(in.scalar());
    if (count > 1 && in.scalar() instanceof Number given) {
      priority = Math.max(0, Math.min(given.intValue(), MAX_PRIORITY));
    }
    timeToLive = count > 2 ? numberOf(in.scalar()) : 0;
  }

  private void readAnnotations(ValueReader in) {
    for (int left = in.enter(in.code()); left > 0; left -= 2) {
      String key = String.valueOf(in.scalar());
      Object value = in.scalar();
      switch (key) {
        case JMS_TYPE -> jmsType = elementOf(JMS_TYPES, value);
        case JMS_DESTINATION -> destinationKind = elementOf(Addresses.JMS_KINDS, value);
        case JMS_REPLY_TO -> replyKind = elementOf(Addresses.JMS_KINDS, value);
        case DELIVERY_TIME -> deliveryTime = checkedNumber(key, value);
        case DELIVERY_DELAY -> deliveryDelay = checkedNumber(key, value);
        case DELIVERY_CRON -> {
          if (value != null) {
            schedule.put(Schedule.CRON, value.toString());
          }
        }
        case DELIVERY_PERIOD -> scheduleIfPositive(Schedule.PERIOD, checkedNumber(key, value));
        case DELIVERY_REPEAT -> scheduleIfPositive(Schedule.REPEAT, checkedNumber(key, value));
        default -> {}
      }
    }
  }

  private void scheduleIfPositive(String property, long value) {
    if (value > 0) {
      schedule.put(property, value);
    }
  }

  private static long checkedNumber(String key, @Nullable Object value) {
    if (value != null && !(value instanceof Number)) {
      throw new ProtocolViolationException("it sent an " + key + " that is not a number");
    }
    return numberOf(value);
  }

  private static <T> @Nullable T elementOf(List<T> choices, @Nullable Object index) {
    return index instanceof Number number && numberOf(number) < choices.size()
        ? choices.get((int) numberOf(number))
        : null;
  }

  private void readFields(ValueReader in) {
    int count = Math.min(in.enter(in.code()), Field.ALL.size());
    for (int i = 0; i < count; i++) {
      Object value = in.scalar();
      if (value != null) {
        fields.put(Field.ALL.get(i), value);
      }
    }
  }

  private static long numberOf(@Nullable Object value) {
    return value instanceof Number number ? Math.max(0, number.longValue()) : 0;
  }

  @Nullable Object field(Field field) {
    return fields.get(field);
  }

  @Nullable String text(Field field) {
    return fields.get(field) instanceof String text ? text : null;
  }

  /** Returns 0 for a field that is absent or negative. */
  long number(Field field) {
    return numberOf(fields.get(field));
  }

  /** Gives each application property's name, and the bytes of its value. */
  void forEachProperty(BiConsumer<String, ByteBuffer> action) {
    if (applicationPropertiesAt < 0) {
      return;
    }
    var in = new ValueReader(bytes, applicationPropertiesAt, bodyStart);
    int count = in.enter(in.code()) / 2;
    if (count > WrappedProperties.MAX_PROPERTIES) {
      throw new ProtocolViolationException(
          "it sent %d properties, and the limit is %d"
              .formatted(count, WrappedProperties.MAX_PROPERTIES));
    }
    for (int i = 0; i < count; i++) {
      String name = String.valueOf(in.scalar());
      int valueAt = in.position();
      in.skip(in.code());
      action.accept(name, ByteBuffer.wrap(bytes, valueAt, in.position() - valueAt));
    }
  }

  /** Writes the annotations without any schedule, so that a copy that is sent on is no new job. */
  void writeAnnotationsOfCopy(ValueBuffer out) {
    if (schedule.isEmpty()) {
      out.writeEncoded(ByteBuffer.wrap(bytes, annotationsStart, annotationsEnd - annotationsStart));
      return;
    }
    var in = new ValueReader(bytes, annotationsStart, annotationsEnd);
    int start = Section.read(in).begin(out).beginCompound(true);
    int count = 0;
    for (int left = in.enter(in.code()); left > 0; left -= 2) {
      int entryAt = in.position();
      String key = String.valueOf(in.scalar());
      in.skip(in.code());
      if (!SCHEDULING.contains(key)) {
        out.writeEncoded(ByteBuffer.wrap(bytes, entryAt, in.position() - entryAt));
        count += 2;
      }
    }
    out.endCompound(start, count);
  }

  /** Returns the sections that go on to the next hop as they are. */
  ByteBuffer passedOn() {
    return ByteBuffer.wrap(bytes, annotationsStart, bodyStart - annotationsStart);
  }

  int bodyStart() {
    return bodyStart;
  }
}
