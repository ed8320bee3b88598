package io.spillway.protocol.stomp.websocket;

import io.netty.buffer.ByteBuf;
import io.spillway.wire.ProtocolViolationException;
import java.util.List;

/** The kinds of WebSocket frame, by their numbers in RFC 6455. */
public enum Opcode {
  CONTINUATION(0),
  TEXT(1),
  BINARY(2),
  CLOSE(8),
  PING(9),
  PONG(10);

  /** The bit of a frame's first byte which says that no fragment follows. */
  static final int FINAL = 0x80;

  // What a frame's second byte holds in place of a length that takes two or eight more bytes.
  static final int SHORT_LENGTH = 126;
  static final int LONG_LENGTH = 127;

  private static final List<Opcode> ALL = List.of(values());

  private final int code;

  Opcode(int code) {
    this.code = code;
  }

  static Opcode of(int code) {
    for (Opcode opcode : ALL) {
      if (opcode.code == code) {
        return opcode;
      }
    }
    throw new ProtocolViolationException("it sent a WebSocket frame of the unknown kind " + code);
  }

  boolean isControl() {
    return code >= CLOSE.code;
  }

  /** Begins a whole frame from the server, which has no mask. */
  public void writeHeader(int payloadBytes, ByteBuf out) {
    out.writeByte(FINAL | code);
    if (payloadBytes < SHORT_LENGTH) {
      out.writeByte(payloadBytes);
    } else if (payloadBytes <= 0xFFFF) {
      out.writeByte(SHORT_LENGTH).writeShort(payloadBytes);
    } else {
      out.writeByte(LONG_LENGTH).writeLong(payloadBytes);
    }
  }
}
