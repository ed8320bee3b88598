package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.client.context.ContextConsumer;
import jakarta.jms.MessageConsumer;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** A {@code JMSConsumer} over the proxy of a pooled consumer. */
final class ContainerConsumer extends ContextConsumer {
  private final SessionChildProxy proxyHandler;

  ContainerConsumer(MessageConsumer proxy) {
    super(proxy);
    proxyHandler = (SessionChildProxy) Proxy.getInvocationHandler(proxy);
  }

  /** Only the provider can put back a message whose body does not fit with no attempt used up. */
  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    return Unchecked.getOrNull(
        () ->
            proxyHandler.receive(
                timeoutMillis, (consumer, millis) -> consumer.receiveBody(type, millis)));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, SessionChildProxy.NO_WAIT);
  }
}
