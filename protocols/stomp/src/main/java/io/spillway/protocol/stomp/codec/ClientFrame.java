package io.spillway.protocol.stomp.codec;

import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A frame that has arrived. Only a SEND keeps its body.
 *
 * @param headers in their order, with the first of any that were repeated
 * @param body null if it was over the limit, and has been discarded
 * @param heapBytes what the frame was admitted for
 */
public record ClientFrame(
    Command command, Map<String, String> headers, @Nullable ByteBuffer body, long heapBytes) {
  public @Nullable String header(String name) {
    return headers.get(name);
  }

  /** Returns a header, or refuses the frame if it is absent or empty. */
  public String required(String name) {
    String value = headers.get(name);
    if (value == null || value.isEmpty()) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE, command + " needs the header '" + name + "'.");
    }
    return value;
  }

  /** Reads a header that is a whole number, and refuses the frame if it is anything else. */
  public long number(String name, long ifAbsent) {
    String value = headers.get(name);
    try {
      return value == null ? ifAbsent : Long.parseLong(value.strip());
    } catch (NumberFormatException e) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The header '%s' must be a whole number, not %s."
              .formatted(name, Printable.quote(String.valueOf(value))),
          e);
    }
  }

  /** Tells whether a header is there, and does not say no. */
  public boolean flag(String name) {
    String value = headers.get(name);
    return value != null
        && switch (value.strip().toLowerCase(Locale.ROOT)) {
          case "false", "no", "0", "" -> false;
          default -> true;
        };
  }

  /** Leaves the headers out, since one may be a password. */
  @Override
  public String toString() {
    return command.name();
  }
}
