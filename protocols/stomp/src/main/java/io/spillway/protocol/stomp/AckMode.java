package io.spillway.protocol.stomp;

import static java.util.Objects.requireNonNullElse;

import io.spillway.config.Printable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** When a subscription's messages count as consumed. */
enum AckMode {
  /** Once they have been written to the socket. */
  AUTO,
  /** With an ACK of that message or a later one. */
  CLIENT,
  CLIENT_INDIVIDUAL;

  /** ActiveMQ Classic takes any other word for auto, and so loses messages over a misspelling. */
  static AckMode of(@Nullable String header) {
    return switch (requireNonNullElse(header, "").strip().toLowerCase(Locale.ROOT)) {
      case "auto", "" -> AUTO;
      case "client" -> CLIENT;
      case "client-individual" -> CLIENT_INDIVIDUAL;
      default ->
          throw Request.invalid(
              "The header 'ack' must be auto, client or client-individual, not %s."
                  .formatted(Printable.quote(String.valueOf(header))));
    };
  }
}
