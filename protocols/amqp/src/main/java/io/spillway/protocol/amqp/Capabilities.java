package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;

import io.spillway.message.Address;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** The names by which AMQP's clients and servers agree on what the standard leaves open. */
final class Capabilities {
  static final Symbol SOLE_CONNECTION = Symbol.valueOf("sole-connection-for-container");
  static final Symbol ANONYMOUS_RELAY = Symbol.valueOf("ANONYMOUS-RELAY");
  static final Symbol DELAYED_DELIVERY = Symbol.valueOf("DELAYED_DELIVERY");
  static final Symbol SHARED_SUBSCRIPTIONS = Symbol.valueOf("SHARED-SUBS");
  static final Symbol SHARED = Symbol.valueOf("shared");
  static final Symbol GLOBAL = Symbol.valueOf("global");

  private static final Map<Address.Kind, Symbol> KINDS =
      new EnumMap<>(
          Map.of(
              Address.Kind.QUEUE, Symbol.valueOf("queue"),
              Address.Kind.TOPIC, Symbol.valueOf("topic"),
              Address.Kind.TEMPORARY_QUEUE, Symbol.valueOf("temporary-queue"),
              Address.Kind.TEMPORARY_TOPIC, Symbol.valueOf("temporary-topic")));

  private Capabilities() {}

  static boolean has(Symbol @Nullable [] capabilities, Symbol wanted) {
    return capabilities != null && Arrays.asList(capabilities).contains(wanted);
  }

  static Symbol of(Address.Kind kind) {
    return requireNonNull(KINDS.get(kind));
  }

  /** Returns null if the capabilities name no kind of destination. */
  static Address.@Nullable Kind kindIn(Symbol @Nullable [] capabilities) {
    return KINDS.keySet().stream()
        .filter(kind -> has(capabilities, of(kind)))
        .findFirst()
        .orElse(null);
  }
}
