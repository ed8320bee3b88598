package io.spillway.protocol;

import io.spillway.config.WireProtocol;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes by which a client's protocol is known. In all of these the client speaks first.
 * Protocols that are not served are here too, so that the log can name them.
 */
enum Signature {
  SPILLWAY("Spillway's own protocol", WireProtocol.SPILLWAY, "SPLW"),
  /** One call about the cluster, which needs no broker. */
  CLUSTER("Spillway's own protocol", WireProtocol.SPILLWAY, "SPLC"),
  /** A frame's length, the type of {@code WireFormatInfo}, and its magic. */
  OPENWIRE("OpenWire", WireProtocol.OPENWIRE, "\\x00...\\x01ActiveMQ"),
  CORE("Artemis's Core protocol", null, "ARTEMIS|HORNETQ"),
  AMQP("AMQP", WireProtocol.AMQP, "AMQP"),
  STOMP("STOMP", WireProtocol.STOMP, "[\\r\\n]{0,4}(CONNECT|STOMP)\\r?\\n"),
  MQTT("MQTT", null, "\\x10.{1,4}\\x00(\\x04MQTT|\\x06MQIsdp)"),
  /** It may open a WebSocket, which only STOMP is served over. */
  HTTP_GET("HTTP", WireProtocol.STOMP, "GET "),
  HTTP("HTTP", null, "(HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|PRI) "),
  TLS("TLS", null, "\\x16\\x03"),
  UNKNOWN("an unknown protocol", null, "(?!)");

  /** No signature is longer. */
  static final int MAX_BYTES = 16;

  private final String title;
  private final @Nullable WireProtocol protocol;
  private final Pattern beginning;

  Signature(String title, @Nullable WireProtocol protocol, String beginning) {
    this.title = title;
    this.protocol = protocol;
    this.beginning = Pattern.compile(beginning, Pattern.DOTALL);
  }

  /**
   * Returns what a client speaks, or null if it takes more bytes to tell.
   *
   * @param firstBytes one character for each byte
   */
  static @Nullable Signature of(String firstBytes) {
    boolean undecided = false;
    for (Signature signature : values()) {
      Matcher matcher = signature.beginning.matcher(firstBytes);
      if (matcher.lookingAt()) {
        return signature;
      }
      undecided |= matcher.hitEnd();
    }
    return undecided ? null : UNKNOWN;
  }

  String title() {
    return title;
  }

  /** Returns null for a protocol that Spillway cannot speak. */
  @Nullable WireProtocol protocol() {
    return protocol;
  }
}
