package io.spillway.message;

import io.spillway.message.Address.Kind;
import java.util.List;

/**
 * The offsets, flags and tags of the encoding, which {@code docs/internals/message-format.md}
 * describes.
 */
final class Layout {
  static final byte VERSION = 1;

  /** The longest array that every JVM can allocate. */
  static final int MAX_SIZE = Integer.MAX_VALUE - 8;

  static final int MAX_PRIORITY = 9;

  // Offsets in the fixed header.
  static final int VERSION_AT = 0;
  static final int FLAGS_AT = 1;
  static final int PRIORITY_AT = 2;
  static final int BODY_TYPE_AT = 3;
  static final int TIMESTAMP_AT = 4;
  static final int EXPIRATION_AT = 12;
  static final int DELIVERY_TIME_AT = 20;
  static final int ID_ORIGIN_AT = 28;
  static final int ID_SEQUENCE_AT = 36;
  static final int PROPERTIES_OFFSET_AT = 44;
  static final int BODY_OFFSET_AT = 48;
  static final int HEADER_SIZE = 52;

  // Flags.
  static final int PERSISTENT = 1;
  static final int DELAYED = 1 << 1;
  static final int COMPACT_ID = 1 << 2;
  static final int GROUPED = 1 << 3;
  static final int HAS_DUPLICATE_ID = 1 << 4;
  static final int NULL_BODY = 1 << 5;
  static final int BODY_POINTER = 1 << 6;
  static final int ALL_FLAGS = (1 << 7) - 1;

  // The first byte of an address: NO_ADDRESS, or its kind's position in this list, counted from 1.
  static final byte NO_ADDRESS = 0;
  static final List<Kind> ADDRESS_KINDS =
      List.of(Kind.QUEUE, Kind.TOPIC, Kind.TEMPORARY_QUEUE, Kind.TEMPORARY_TOPIC);

  // The first byte of a value.
  static final byte NULL = 0;
  static final byte FALSE = 1;
  static final byte TRUE = 2;
  static final byte BYTE = 3;
  static final byte SHORT = 4;
  static final byte INT = 5;
  static final byte LONG = 6;
  static final byte FLOAT = 7;
  static final byte DOUBLE = 8;
  static final byte STRING = 9;
  static final byte CHAR = 10;
  static final byte BYTES = 11;
  static final byte MAP = 12;
  static final byte LIST = 13;

  private Layout() {}
}
