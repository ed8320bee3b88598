package io.spillway.client;

import io.spillway.client.message.Messages;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The receiving side of a session: its consumers, its listeners, and the means to wait for them
 * when the session stops or closes. Safe for several threads.
 */
final class Deliveries {
  private final ClientConnection connection;
  private final SessionLink link;
  private final Acknowledgements acknowledgements;
  private final Set<ClientConsumer> consumers = ConcurrentHashMap.newKeySet();
  private final WakeupSignal signal = new WakeupSignal();
  private final ListenerDispatcher dispatcher;
  private final SessionInbox inbox;

  private volatile boolean halted;
  private volatile boolean closed;

  Deliveries(ClientConnection connection, SessionLink link, Acknowledgements acknowledgements) {
    this.connection = connection;
    this.link = link;
    this.acknowledgements = acknowledgements;
    dispatcher = new ListenerDispatcher(signal);
    inbox = new SessionInbox(link, acknowledgements, this::allowsListeners);
  }

  ClientConsumer open(Destination source, ConsumerSpec spec) throws JMSException {
    ClientConsumer consumer = JmsErrors.get(() -> new ClientConsumer(this, source, spec, link));
    consumers.add(consumer);
    return consumer;
  }

  void forget(ClientConsumer consumer) {
    consumers.remove(consumer);
  }

  /** Returns a delivery that the application has not seen, without counting an attempt. */
  void putBack(Delivery delivery) {
    link.release(delivery, false);
  }

  boolean allowsListeners() {
    return !halted && connection.delivery().allowsListeners() && !health().isBroken();
  }

  boolean allowsReceives() {
    return !halted && connection.delivery().allowsReceives();
  }

  /** Whether the session or its connection has begun to close, so that no message will come. */
  boolean isEnding() {
    return halted || connection.delivery().isClosing();
  }

  boolean isClosed() {
    return closed;
  }

  /** Fails if the caller is one of this session's listeners, which would wait for itself. */
  void checkNotListener(String action) throws IllegalStateException {
    if (dispatcher.isCurrentThread() || inbox.isCurrentThread()) {
      throw new IllegalStateException(
          "A MessageListener must not " + action + ". Do that from another thread.");
    }
  }

  /** Waits for the deliveries that are under way. */
  void awaitIdle() {
    consumers.forEach(ClientConsumer::awaitIdle);
    // A listener that has closed its own consumer is no longer in that set.
    dispatcher.awaitIdle();
    inbox.awaitIdle();
  }

  /** Lets no more deliveries begin, and ends the receives that wait. */
  void halt() {
    halted = true;
    dispatcher.halt();
  }

  /** Waits, after {@link #halt}, until no listener runs and their thread is gone. */
  void awaitEnd() {
    awaitIdle();
    dispatcher.join();
  }

  void close() {
    closed = true;
    consumers.clear();
    health().closeQuietly(inbox::release);
  }

  WakeupSignal signal() {
    return signal;
  }

  ListenerDispatcher dispatcher() {
    return dispatcher;
  }

  SessionInbox inbox() {
    return inbox;
  }

  Acknowledgements acknowledgements() {
    return acknowledgements;
  }

  Messages messages() {
    return connection.messages();
  }

  LinkHealth health() {
    return connection.health();
  }
}
