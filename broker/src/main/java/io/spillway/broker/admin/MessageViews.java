package io.spillway.broker.admin;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.MessageInfo;
import io.spillway.broker.queue.QueueScan;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.Schedule;
import io.spillway.message.Text;
import io.spillway.store.body.BodySource;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one message into text of a bounded size. It never deserializes an object. */
final class MessageViews {
  private static final int BRIEF_CHARS = 256;
  private static final int BRIEF_PROPERTIES = 32;
  private static final int FULL_BODY_CHARS = 64 << 10;
  private static final int FULL_VALUE_CHARS = 4096;
  private static final int FULL_PROPERTIES = 256;

  /** A larger map or stream would take many times its size to decode, and is shown in hex. */
  private static final int MAX_DECODED_BYTES = 1 << 20;

  /** So a page does not read megabytes for each line that it shows. */
  private static final int BYTES_READ_PER_CHAR = 256;

  private final BodySource bodies;
  private final int bodyChars;
  private final int valueChars;
  private final int maxProperties;
  private final Map<String, String> propertyTypes = new LinkedHashMap<>();
  private boolean truncated;

  private MessageViews(BodySource bodies, int bodyChars, int valueChars, int maxProperties) {
    this.bodies = bodies;
    this.bodyChars = bodyChars;
    this.valueChars = valueChars;
    this.maxProperties = maxProperties;
  }

  static MessageInfo brief(QueueScan.Found found, BodySource bodies) {
    return new MessageViews(bodies, BRIEF_CHARS, BRIEF_CHARS, BRIEF_PROPERTIES).view(found);
  }

  static MessageInfo full(QueueScan.Found found, BodySource bodies) {
    return new MessageViews(bodies, FULL_BODY_CHARS, FULL_VALUE_CHARS, FULL_PROPERTIES).view(found);
  }

  /** Cuts a selector, which may be a megabyte, to what a listing can carry. */
  static String shortened(String text) {
    return text.length() <= FULL_VALUE_CHARS ? text : start(text, FULL_VALUE_CHARS) + "...";
  }

  /** Returns about how many characters a view holds. */
  static long weight(MessageInfo view) {
    return view.body().length()
        + view.destination().length()
        + view.replyTo().length()
        + view.properties().entrySet().stream()
            .mapToLong(each -> 2L * each.getKey().length() + each.getValue().length())
            .sum();
  }

  private MessageInfo view(QueueScan.Found found) {
    EncodedMessage message = found.entry().message();
    Address replyTo = message.replyTo();
    String messageId = text(message.messageId(), valueChars);
    String correlationId = text(message.correlationId(), valueChars);
    String type = text(message.type(), valueChars);
    Map<String, String> properties = properties(message);
    BodyPointer pointer = message.bodyPointer();
    String body = pointer == null ? body(message) : preview(message, pointer);
    return new MessageInfo(
        MessagePositions.format(found.entry().key()),
        messageId,
        correlationId,
        type,
        message.destination().name(),
        replyTo == null ? "" : replyTo.name(),
        message.timestamp(),
        message.expiration(),
        found.notBefore(),
        message.priority(),
        message.persistent(),
        found.entry().deliveries(),
        (int) Math.min(message.fullSize(), Integer.MAX_VALUE),
        properties,
        message.bodyType().name(),
        body,
        truncated,
        message.fullSize(),
        Collections.unmodifiableMap(propertyTypes));
  }

  private Map<String, String> properties(EncodedMessage message) {
    Map<String, String> shown = new LinkedHashMap<>();
    message.forEachProperty(
        (name, value) -> {
          if (shown.size() < maxProperties
              || (isBrokers(name) && shown.size() < 2 * maxProperties)) {
            String shownName = text(name, valueChars);
            shown.put(shownName, text(value(value, valueChars), valueChars));
            propertyTypes.put(shownName, typeOf(value));
          } else {
            truncated = true;
          }
        });
    return Collections.unmodifiableMap(shown);
  }

  private static String typeOf(@Nullable Object value) {
    if (value instanceof NestedValue nested) {
      return nested.isMap() ? "map" : "list";
    }
    String name = value == null ? "null" : value.getClass().getSimpleName();
    return switch (name) {
      case "Integer" -> "int";
      case "Character" -> "char";
      case "byte[]" -> "bytes";
      default -> name.toLowerCase(Locale.ROOT);
    };
  }

  /** A dead letter's reason or a job's schedule may come last, and is what an operator came for. */
  private static boolean isBrokers(String property) {
    return property.startsWith("JMS_Spillway_") || Schedule.PROPERTIES.contains(property);
  }

  private String body(EncodedMessage message) {
    byte[] bytes = message.bytes();
    int length = message.bodyLength();
    BodyType type = message.bodyType();
    if (message.hasNullBody() || type == BodyType.NONE) {
      return "";
    }
    if (type == BodyType.MAP && length <= MAX_DECODED_BYTES) {
      return lines(
          message.mapBody().entrySet().stream()
              .map(each -> each.getKey() + "=" + value(each.getValue(), bodyChars)));
    }
    if (type == BodyType.STREAM && length <= MAX_DECODED_BYTES) {
      return lines(message.streamBody().stream().map(each -> value(each, bodyChars)));
    }
    return startOf(type, bytes, message.bodyOffset(), length);
  }

  /** Reads only what is shown of a body that lies in a file, unless it is a small map or stream. */
  private String preview(EncodedMessage message, BodyPointer body) {
    BodyType type = message.bodyType();
    boolean decoded =
        (type == BodyType.MAP || type == BodyType.STREAM)
            && body.length() <= Math.min(MAX_DECODED_BYTES, (long) bodyChars * BYTES_READ_PER_CHAR);
    try {
      byte[] bytes =
          bodies.read(body, 0, decoded ? (int) body.length() : shownBytes(type, body.length()));
      if (!decoded) {
        return startOf(type, bytes, 0, body.length());
      }
      byte[] whole = message.copyOfHead(bytes.length);
      System.arraycopy(bytes, 0, whole, message.bodyOffset(), bytes.length);
      return body(EncodedMessage.parse(whole));
    } catch (RuntimeException e) {
      truncated = true; // The headers and properties matter all the more.
      return "(The body cannot be shown. " + e.getMessage() + ")";
    }
  }

  /** No character takes over four bytes, so a cut in the middle of one is itself cut off. */
  private int shownBytes(BodyType type, long length) {
    return (int) Math.min(length, type == BodyType.TEXT ? 4 * (bodyChars + 2) : bodyChars / 2);
  }

  private String startOf(BodyType type, byte[] bytes, int offset, long length) {
    int shown = shownBytes(type, length);
    truncated |= shown < length;
    return type == BodyType.TEXT
        ? text(Text.decode(bytes, offset, shown), bodyChars)
        : HexFormat.of().formatHex(bytes, offset, offset + shown);
  }

  private String lines(Stream<String> lines) {
    return text(lines.limit(bodyChars + 2L).collect(Collectors.joining("\n")), bodyChars);
  }

  private static String value(@Nullable Object value, int maxChars) {
    if (value instanceof NestedValue nested) {
      return nested.describe(maxChars);
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  private String text(@Nullable String text, int maxChars) {
    if (text == null || text.length() <= maxChars) {
      return requireNonNullElse(text, "");
    }
    truncated = true;
    return start(text, maxChars);
  }

  static String start(String text, int chars) {
    return text.substring(0, Character.isHighSurrogate(text.charAt(chars - 1)) ? chars - 1 : chars);
  }
}
