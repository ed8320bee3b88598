package io.spillway.message;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Seeded parts of messages, leaning towards the awkward ones. */
final class RandomMessages {
  private static final int[] EDGES = {
    0, '?', 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFD,
    0xFFFF, 0x10000, 0x1F600, 0x10FFFF
  };

  private final Random random;

  RandomMessages(Random random) {
    this.random = random;
  }

  String text() {
    StringBuilder text = new StringBuilder();
    boolean ascii = random.nextBoolean();
    for (int left = random.nextInt(random.nextInt(10) == 0 ? 300 : 8); left > 0; left--) {
      if (ascii || random.nextInt(3) == 0) {
        text.append((char) random.nextInt(0x80));
      } else if (random.nextBoolean()) {
        text.appendCodePoint(EDGES[random.nextInt(EDGES.length)]);
      } else {
        text.appendCodePoint(random.nextInt(Character.MAX_CODE_POINT + 1));
      }
    }
    return text.toString();
  }

  String textOrNull() {
    return random.nextInt(3) == 0 ? null : text();
  }

  byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(random.nextInt(10) == 0 ? 300 : 8)];
    random.nextBytes(bytes);
    return bytes;
  }

  Address address() {
    return new Address(Address.Kind.values()[random.nextInt(4)], "a" + text());
  }

  Map<String, Object> properties() {
    Map<String, Object> properties = entries(9);
    if (random.nextInt(4) == 0) {
      properties.put("JMSXGroupID", textOrNull());
    }
    if (random.nextInt(4) == 0) {
      properties.put("_AMQ_DUPL_ID", textOrNull());
    }
    return properties;
  }

  Map<String, Object> map() {
    return entries(11);
  }

  /** A map or a list of every kind of value, at most so many levels deep. */
  Object nested(int levels) {
    Map<String, Object> entries = map();
    for (int left = levels > 1 ? random.nextInt(3) : 0; left > 0; left--) {
      entries.put(text(), nested(levels - 1));
    }
    return random.nextBoolean() ? entries : new ArrayList<>(entries.values());
  }

  List<Object> stream() {
    return new ArrayList<>(map().values());
  }

  EncodedMessage message() {
    Body body =
        switch (random.nextInt(6)) {
          case 0 -> Body.NONE;
          case 1 -> Body.text(textOrNull());
          case 2 -> Body.bytes(bytes());
          case 3 -> Body.map(map());
          case 4 -> Body.stream(stream());
          default -> Body.object(random.nextBoolean() ? null : bytes());
        };
    MessageBuilder builder = new MessageBuilder(address()).body(body).properties(properties());
    if (random.nextBoolean()) {
      builder.compactId(new CompactId(random.nextLong(), 1)).correlationIdBytes(bytes());
    } else {
      builder.messageId(textOrNull()).correlationId(textOrNull()).replyTo(address());
    }
    return builder.type(textOrNull()).priority(random.nextInt(10)).build();
  }

  private Map<String, Object> entries(int valueTypes) {
    Map<String, Object> entries = new LinkedHashMap<>();
    for (int left = random.nextInt(8); left > 0; left--) {
      entries.put(text(), value(random.nextInt(valueTypes)));
    }
    return entries;
  }

  private Object value(int type) {
    return switch (type) {
      case 0 -> null;
      case 1 -> random.nextBoolean();
      case 2 -> (byte) random.nextInt();
      case 3 -> (short) random.nextInt();
      case 4 -> random.nextInt();
      case 5 -> random.nextLong();
      case 6 -> Float.intBitsToFloat(random.nextInt());
      case 7 -> Double.longBitsToDouble(random.nextLong());
      case 8 -> text();
      case 9 -> (char) random.nextInt();
      default -> bytes();
    };
  }
}
