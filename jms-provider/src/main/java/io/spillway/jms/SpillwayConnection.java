package io.spillway.jms;

import jakarta.jms.XAQueueConnection;
import jakarta.jms.XATopicConnection;
import org.jspecify.annotations.Nullable;

/**
 * What every connection of a {@link SpillwayConnectionFactory} can be cast to, in place of the
 * {@code ActiveMQConnection} of Classic or Artemis.
 */
@SuppressWarnings("exports") // Users need no JSpecify module to compile against @Nullable.
public interface SpillwayConnection extends XAQueueConnection, XATopicConnection {
  void addTransportListener(TransportListener listener);

  void removeTransportListener(TransportListener listener);

  @Nullable FailoverEventListener getFailoverListener();

  void setFailoverListener(@Nullable FailoverEventListener listener);

  /**
   * Returns this connection's own policy, which starts with its factory's values. Once the
   * connection has had a session, a change throws {@link jakarta.jms.IllegalStateRuntimeException}.
   */
  RedeliveryPolicy getRedeliveryPolicy();

  /** Sets a policy whose values override the factory's. Call it before the first session. */
  void setRedeliveryPolicy(RedeliveryPolicy policy);
}
