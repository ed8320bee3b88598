package io.spillway.benchmarks.micro;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.util.LinkedHashMap;
import java.util.Map;

/** The message that the benchmarks work on. */
final class Orders {
  private final Address queue = Address.queue("orders");
  private final Map<String, Object> properties = new LinkedHashMap<>();
  private long sequence;

  Orders() {
    properties.put("pence", 1250);
    properties.put("depot", "north-east");
    properties.put("fragile", true);
  }

  EncodedMessage next(Body body) {
    return new MessageBuilder(queue)
        .compactId(new CompactId(1, ++sequence))
        .correlationId("order-17")
        .properties(properties)
        .body(body)
        .build();
  }
}
