package io.spillway.protocol.stomp.codec;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a client's frame asks for. */
public enum Command {
  CONNECT,
  SEND,
  SUBSCRIBE,
  UNSUBSCRIBE,
  ACK,
  NACK,
  BEGIN,
  COMMIT,
  ABORT,
  DISCONNECT;

  /** ActiveMQ Classic has always taken the two short forms. */
  private static final Map<String, Command> BY_NAME =
      new HashMap<>(Map.of("STOMP", CONNECT, "SUB", SUBSCRIBE, "UNSUB", UNSUBSCRIBE));

  static {
    Stream.of(values()).forEach(command -> BY_NAME.put(command.name(), command));
  }

  static @Nullable Command named(String name) {
    return BY_NAME.get(name);
  }
}
