package io.spillway.client.context;

import io.spillway.client.ClientConsumer;
import io.spillway.client.Unchecked;
import org.jspecify.annotations.Nullable;

/** A JMSConsumer whose receiveBody leaves a message of the wrong type in its queue. */
final class ClientContextConsumer extends ContextConsumer {
  private final ClientConsumer consumer;

  ClientContextConsumer(ClientConsumer consumer) {
    super(consumer);
    this.consumer = consumer;
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    return Unchecked.getOrNull(() -> consumer.receiveBody(type, timeoutMillis));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return Unchecked.getOrNull(() -> consumer.receiveBodyNoWait(type));
  }
}
