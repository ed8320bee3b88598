package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.client.context.ContextConsumer;
import jakarta.jms.MessageConsumer;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** A {@code JMSConsumer} over a guarded consumer. */
final class ContainerConsumer extends ContextConsumer {
  private final ChildGuard guard;

  ContainerConsumer(MessageConsumer guarded) {
    super(guarded);
    guard = (ChildGuard) Proxy.getInvocationHandler(guarded);
  }

  /** Only the provider can put back a message whose body does not fit with no attempt used up. */
  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    return Unchecked.getOrNull(
        () ->
            guard.receive(timeoutMillis, (consumer, millis) -> consumer.receiveBody(type, millis)));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, ChildGuard.NO_WAIT);
  }
}
