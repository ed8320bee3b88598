package io.spillway.protocol.stomp;

import io.spillway.config.BrokerSettings;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.protocol.foreign.ConsumerOptions;
import io.spillway.protocol.foreign.Names;
import io.spillway.protocol.stomp.codec.ClientFrame;
import org.jspecify.annotations.Nullable;

/** Reads what a SUBSCRIBE asks for, under the names of ActiveMQ Classic and of Artemis. */
record SubscribeHeaders(ClientFrame frame) {
  /** Classic's name for a durable subscription. */
  static final String SUBSCRIPTION_NAME = "activemq.subscriptionName";

  /** Artemis's. */
  static final String DURABLE_NAME = "durable-subscription-name";

  // Classic's own figures.
  private static final int QUEUE_PREFETCH = 1000;
  private static final int DURABLE_PREFETCH = 100;
  private static final int MAX_PREFETCH = Short.MAX_VALUE;

  boolean isBrowser() {
    return frame.flag("browser") || frame.flag("activemq.browser");
  }

  @Nullable String durableName() {
    String name = frame.headers().getOrDefault(SUBSCRIPTION_NAME, frame.header(DURABLE_NAME));
    return name == null ? null : Names.checkedSubscription(name);
  }

  /** Every header is text, so a selector reads one as the number that it is compared with. */
  @Nullable String selector() {
    String text = frame.headers().getOrDefault("selector", frame.header("activemq.selector"));
    return text == null || text.isBlank() ? null : "convert_string_expressions:" + text;
  }

  /** STOMP has no way to pull a message, so the least is 1. */
  int prefetch(Address source) {
    int usual = durableName() != null ? DURABLE_PREFETCH : MAX_PREFETCH;
    long asked = frame.number("activemq.prefetchSize", source.isQueue() ? QUEUE_PREFETCH : usual);
    return (int) Math.max(1, Math.min(MAX_PREFETCH, asked));
  }

  ConsumerSpec spec(Address source, BrokerSettings settings) {
    String name = durableName();
    if (name != null && source.isQueue()) {
      throw Request.invalid("Only a subscription to a topic can have a durable name.");
    }
    long priority =
        Math.max(Byte.MIN_VALUE, Math.min(Byte.MAX_VALUE, frame.number("activemq.priority", 0)));
    var options =
        new ConsumerOptions(
            frame.flag("activemq.exclusive"), (int) priority, frame.flag("activemq.retroactive"));
    boolean noLocal =
        !source.isQueue() && (frame.flag("activemq.noLocal") || frame.flag("no-local"));
    return new ConsumerSpec(
        options.appendTo(source, settings), selector(), noLocal, name, name != null, false);
  }
}
