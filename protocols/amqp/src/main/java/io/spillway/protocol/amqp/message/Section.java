package io.spillway.protocol.amqp.message;

import io.spillway.message.NestedValue;
import io.spillway.protocol.amqp.codec.ValueBuffer;
import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.wire.ProtocolViolationException;
import java.util.List;
import org.apache.qpid.protonj2.types.UnsignedLong;

/** The sections of an AMQP message, in the order in which they must come. */
enum Section {
  HEADER(0x70, "amqp:header:list"),
  DELIVERY_ANNOTATIONS(0x71, "amqp:delivery-annotations:map"),
  MESSAGE_ANNOTATIONS(0x72, "amqp:message-annotations:map"),
  PROPERTIES(0x73, "amqp:properties:list"),
  APPLICATION_PROPERTIES(0x74, "amqp:application-properties:map"),
  DATA(0x75, "amqp:data:binary"),
  SEQUENCE(0x76, "amqp:amqp-sequence:list"),
  VALUE(0x77, "amqp:amqp-value:*"),
  FOOTER(0x78, "amqp:footer:map");

  /** One level is the section's own map or list, and the rest are what a stored value may have. */
  static final int MAX_LEVELS = NestedValue.MAX_DEPTH + 1;

  private static final List<Section> ALL = List.of(values());

  private final int descriptor;
  private final String symbol;

  Section(int descriptor, String symbol) {
    this.descriptor = descriptor;
    this.symbol = symbol;
  }

  /** Reads the descriptor with which a section begins. */
  static Section read(ValueReader in) {
    Object found = in.descriptor();
    long number = found instanceof UnsignedLong numeric ? numeric.longValue() : 0;
    for (Section section : ALL) {
      if (section.descriptor == number || section.symbol.equals(found)) {
        return section;
      }
    }
    throw new ProtocolViolationException("it sent an unknown section");
  }

  /** Moves over the value of this section, and checks all of it. */
  void check(ValueReader in) {
    int code = in.peek();
    boolean fits =
        switch (this) {
          case HEADER, PROPERTIES, SEQUENCE -> ValueReader.isList(code);
          case DATA -> ValueReader.isBinary(code);
          case VALUE -> true;
          default -> ValueReader.isMap(code);
        };
    if (!fits && code != ValueReader.NULL) {
      throw new ProtocolViolationException("it sent " + symbol + " with a value of another type");
    }
    in.check(MAX_LEVELS);
  }

  boolean precedesBody() {
    return compareTo(DATA) < 0;
  }

  ProtocolViolationException outOfOrder() {
    return new ProtocolViolationException("it sent " + symbol + " where that cannot come");
  }

  ValueBuffer begin(ValueBuffer out) {
    return out.describeAs(descriptor);
  }
}
