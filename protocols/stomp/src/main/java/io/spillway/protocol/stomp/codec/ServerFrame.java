package io.spillway.protocol.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A frame on its way to a client. Its head is encoded already, and its body is a view that must not
 * change. The NUL that ends it is in neither.
 */
public record ServerFrame(Kind kind, ByteBuffer head, ByteBuffer body) {
  private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

  public static final ServerFrame HEARTBEAT = raw(Kind.HEARTBEAT, new byte[] {'\n'});

  /** Says that nothing follows, which only a WebSocket has a frame for. */
  public static final ServerFrame GOODBYE = raw(Kind.GOODBYE, new byte[0]);

  /** What the socket must know of a frame. */
  public enum Kind {
    /** It counts against the budget for deliveries. */
    MESSAGE,
    /** A CONNECTED, a RECEIPT or an ERROR. */
    ANSWER,
    /** An ERROR after which the socket closes. */
    FAREWELL,
    HEARTBEAT,
    /** The answer to a WebSocket's ping, whose bytes are the head. */
    PONG,
    GOODBYE
  }

  public static ServerFrame raw(Kind kind, byte[] bytes) {
    return new ServerFrame(kind, ByteBuffer.wrap(bytes), EMPTY);
  }

  public static ServerFrame answer(String command, Map<String, String> headers, Version version) {
    return new ServerFrame(Kind.ANSWER, headOf(command, headers, version), EMPTY);
  }

  /** A body that has a NUL needs a {@code content-length} among the headers. */
  public static ServerFrame message(Map<String, String> headers, ByteBuffer body, Version version) {
    return new ServerFrame(Kind.MESSAGE, headOf("MESSAGE", headers, version), body);
  }

  /** Returns an ERROR. Some clients show only its header, and others only its body. */
  public static ServerFrame error(
      Kind kind, String text, Map<String, String> more, Version version) {
    Map<String, String> headers = new LinkedHashMap<>(more);
    headers.put("message", text);
    headers.put("content-type", "text/plain");
    ByteBuffer body = ByteBuffer.wrap(text.replace('\0', ' ').getBytes(UTF_8));
    return new ServerFrame(kind, headOf("ERROR", headers, version), body);
  }

  private static ByteBuffer headOf(String command, Map<String, String> headers, Version version) {
    StringBuilder head = new StringBuilder(32 * (headers.size() + 1)).append(command).append('\n');
    headers.forEach(
        (name, value) -> {
          version.escape(name, true, head);
          version.escape(value, false, head.append(':'));
          head.append('\n');
        });
    return ByteBuffer.wrap(head.append('\n').toString().getBytes(UTF_8));
  }

  public int size() {
    return head.remaining() + body.remaining();
  }
}
