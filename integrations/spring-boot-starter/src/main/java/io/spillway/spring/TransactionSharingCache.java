package io.spillway.spring;

import jakarta.jms.ConnectionFactory;
import java.util.Objects;
import org.springframework.core.InfrastructureProxy;
import org.springframework.jms.connection.CachingConnectionFactory;

/**
 * A cache through which a {@code JmsTemplate} joins the transaction of the listener that calls it.
 *
 * <p>Boot gives listeners the factory behind a cache, and Spring finds a thread's session by its
 * factory. With a plain cache the template would find none, and its send would outlive a rollback.
 * Spring files an {@link InfrastructureProxy} under its target, so here both find the same session.
 */
final class TransactionSharingCache extends CachingConnectionFactory
    implements InfrastructureProxy {

  TransactionSharingCache(ConnectionFactory target) {
    super(target);
  }

  @Override
  public Object getWrappedObject() {
    return Objects.requireNonNull(getTargetConnectionFactory());
  }
}
