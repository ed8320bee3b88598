package io.spillway.broker.admin;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.MessageInfo;
import io.spillway.broker.queue.QueueScan;
import io.spillway.message.Address;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.Schedule;
import io.spillway.message.Text;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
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

  private final int bodyChars;
  private final int valueChars;
  private final int maxProperties;
  private boolean truncated;

  private MessageViews(int bodyChars, int valueChars, int maxProperties) {
    this.bodyChars = bodyChars;
    this.valueChars = valueChars;
    this.maxProperties = maxProperties;
  }

  static MessageInfo brief(QueueScan.Found found) {
    return new MessageViews(BRIEF_CHARS, BRIEF_CHARS, BRIEF_PROPERTIES).view(found);
  }

  static MessageInfo full(QueueScan.Found found) {
    return new MessageViews(FULL_BODY_CHARS, FULL_VALUE_CHARS, FULL_PROPERTIES).view(found);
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
            .mapToLong(each -> each.getKey().length() + each.getValue().length())
            .sum();
  }

  private MessageInfo view(QueueScan.Found found) {
    EncodedMessage message = found.entry().message();
    Address replyTo = message.replyTo();
    String messageId = text(message.messageId(), valueChars);
    String correlationId = text(message.correlationId(), valueChars);
    String type = text(message.type(), valueChars);
    Map<String, String> properties = properties(message);
    String body = body(message);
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
        truncated);
  }

  private Map<String, String> properties(EncodedMessage message) {
    Map<String, String> shown = new LinkedHashMap<>();
    message.forEachProperty(
        (name, value) -> {
          if (shown.size() < maxProperties
              || (isBrokers(name) && shown.size() < 2 * maxProperties)) {
            shown.put(text(name, valueChars), text(value(value, valueChars), valueChars));
          } else {
            truncated = true;
          }
        });
    return Collections.unmodifiableMap(shown);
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
    if (message.hasBodyPointer()) {
      truncated = true;
      return "";
    }
    if (type == BodyType.TEXT) {
      // No character takes over four bytes, so a cut in the middle of one is itself cut off.
      return text(
          Text.decode(bytes, message.bodyOffset(), Math.min(length, 4 * (bodyChars + 2))),
          bodyChars);
    }
    if (type == BodyType.MAP && length <= MAX_DECODED_BYTES) {
      return lines(
          message.mapBody().entrySet().stream()
              .map(each -> each.getKey() + "=" + value(each.getValue(), bodyChars)));
    }
    if (type == BodyType.STREAM && length <= MAX_DECODED_BYTES) {
      return lines(message.streamBody().stream().map(each -> value(each, bodyChars)));
    }
    int shown = Math.min(length, bodyChars / 2);
    truncated |= shown < length;
    return HexFormat.of().formatHex(bytes, message.bodyOffset(), message.bodyOffset() + shown);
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

  private static String start(String text, int chars) {
    return text.substring(0, Character.isHighSurrogate(text.charAt(chars - 1)) ? chars - 1 : chars);
  }
}
