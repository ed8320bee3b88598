package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Destinations;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Fingerprint;
import io.spillway.message.MessageBuilder;
import io.spillway.store.index.MessageKey;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One use of a duplicate id, in a fixed size however long the id is. It is stored as a marker: a
 * message in a hidden queue.
 *
 * @param high with {@code low}, a digest of the id and its destination
 * @param window a digest of the destination alone
 * @param use tells this use's marker from those of earlier uses that have left the window
 */
record DuplicateId(long high, long low, long window, long use) {
  private static final HexFormat HEX = HexFormat.of();
  private static final int WORD_DIGITS = 16;
  private static final int MARKER_PRIORITY = 4;

  static DuplicateId of(Address destination, String id) {
    String name = Destinations.plainName(destination);
    String place = destination.kind() + " " + name.length() + " " + name;
    ByteBuffer digest = ByteBuffer.wrap(Fingerprint.of(place + id));
    return new DuplicateId(
        digest.getLong(),
        digest.getLong(),
        ByteBuffer.wrap(Fingerprint.of(place)).getLong(),
        ThreadLocalRandom.current().nextLong());
  }

  /** A marker of format version 1 names no destination, so all of those share one window. */
  static DuplicateId ofMarker(EncodedMessage marker) {
    String digest = requireNonNull(marker.type());
    String rest = marker.correlationId();
    return new DuplicateId(
        word(digest, 0),
        word(digest, 1),
        rest == null ? 0 : word(rest, 0),
        rest == null ? 0 : word(rest, 1));
  }

  EncodedMessage toMarker(boolean persistent) {
    return new MessageBuilder(Address.queue("-"))
        .persistent(persistent)
        .priority(MARKER_PRIORITY)
        .type(HEX.toHexDigits(high) + HEX.toHexDigits(low))
        .correlationId(HEX.toHexDigits(window) + HEX.toHexDigits(use))
        .build();
  }

  static long markerKeyAt(long sequence) {
    return MessageKey.of(MARKER_PRIORITY, sequence);
  }

  private static long word(String hex, int index) {
    return HexFormat.fromHexDigitsToLong(hex, index * WORD_DIGITS, (index + 1) * WORD_DIGITS);
  }
}
