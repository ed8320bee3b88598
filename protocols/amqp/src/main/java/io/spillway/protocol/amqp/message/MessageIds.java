package io.spillway.protocol.amqp.message;

import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.jspecify.annotations.Nullable;

/**
 * Turns AMQP's four types of id into the text that JMS wants, and back. It follows the JMS mapping
 * that Qpid JMS uses, so an id that is copied to a reply arrives with its type.
 */
final class MessageIds {
  private static final String JMS = "ID:";
  private static final String TYPED = "ID:AMQP_";
  private static final String NO_PREFIX = "ID:AMQP_NO_PREFIX:";
  private static final String STRING = "ID:AMQP_STRING:";
  private static final String UNIQUE = "ID:AMQP_UUID:";
  private static final String NUMBER = "ID:AMQP_ULONG:";
  private static final String BINARY = "ID:AMQP_BINARY:";
  private static final List<String> PREFIXES = List.of(NO_PREFIX, STRING, UNIQUE, NUMBER, BINARY);
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private MessageIds() {}

  static String messageIdOf(Object id) {
    return id instanceof String text && !text.startsWith(JMS)
        ? NO_PREFIX + text
        : correlationIdOf(id);
  }

  static String correlationIdOf(Object id) {
    if (id instanceof UUID) {
      return UNIQUE + id;
    } else if (id instanceof UnsignedLong) {
      return NUMBER + id;
    } else if (id instanceof byte[] bytes) {
      return BINARY + HEX.formatHex(bytes);
    }
    String text = id.toString();
    return prefixOf(text).isEmpty() ? text : STRING + text;
  }

  private static String prefixOf(String id) {
    return id.startsWith(TYPED)
        ? PREFIXES.stream().filter(id::startsWith).findFirst().orElse("")
        : "";
  }

  /** Takes a stored id, which is text or bytes. Text that only looks typed stays text. */
  static @Nullable Object toAmqp(@Nullable Object id) {
    if (!(id instanceof String text)) {
      return id instanceof byte[] bytes ? new Binary(bytes) : id;
    }
    String prefix = prefixOf(text);
    String rest = text.substring(prefix.length());
    try {
      return switch (prefix) {
        case UNIQUE -> UUID.fromString(rest);
        case NUMBER -> UnsignedLong.valueOf(Long.parseUnsignedLong(rest));
        case BINARY -> new Binary(HEX.parseHex(rest));
        default -> rest;
      };
    } catch (IllegalArgumentException e) {
      return text;
    }
  }
}
