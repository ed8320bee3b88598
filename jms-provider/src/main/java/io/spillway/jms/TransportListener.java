package io.spillway.jms;

import java.io.IOException;

/**
 * Is told when a connection loses its broker and finds it again. The methods have the names of
 * ActiveMQ Classic's interface. One thread calls a connection's listeners, in the order of the
 * events, and a listener may use or close the connection.
 */
public interface TransportListener {
  /** A failover connection has lost its broker, and is reconnecting. The spelling is Classic's. */
  default void transportInterupted() {}

  /** A failover connection is connected. A factory's listener is told of the first time too. */
  default void transportResumed() {}

  /** The connection has failed for good. */
  default void onException(IOException error) {}

  /** Is never called, since Spillway has none of Classic's command objects. */
  default void onCommand(Object command) {}
}
