package io.spillway.client;

import io.spillway.client.message.Acknowledger;
import io.spillway.client.message.Messages;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides, from a session's mode, what becomes of each delivery. Any thread may call it. */
final class Acknowledgements implements Acknowledger {
  private static final Logger LOG = LoggerFactory.getLogger(Acknowledgements.class);

  private final SessionLink link;
  private final SessionMode mode;
  private final Messages messages;

  private volatile boolean inBranch;
  private volatile boolean closed;

  /** The last automatic acknowledgement, which may still be inside this process. */
  private volatile Completion previous = Completion.DONE;

  private volatile boolean writesAreFailing;

  Acknowledgements(SessionLink link, SessionMode mode, Messages messages) {
    this.link = link;
    this.mode = mode;
    this.messages = messages;
  }

  /** Whether the provider acknowledges what is taken now. An XA branch does that for itself. */
  boolean isAutomatic() {
    return mode.isAutomatic() && !inBranch;
  }

  boolean isInBranch() {
    return inBranch;
  }

  void setInBranch(boolean inBranch) {
    this.inBranch = inBranch;
  }

  /** Makes the application's message, whose {@code acknowledge} does what the mode says. */
  Message handOver(Delivery delivery) {
    writePrevious();
    Acknowledger acknowledger = mode.isIndividual() ? () -> acknowledgeOne(delivery) : this;
    return messages.decode(delivery.message(), delivery.deliveryCount(), acknowledger);
  }

  /**
   * Leaves only the last message to come again if this process dies. Waiting until the next is in
   * hand often lets another write take the acknowledgement along.
   */
  private void writePrevious() {
    Completion acknowledgement = previous;
    if (acknowledgement.equals(Completion.DONE)) {
      return;
    }
    previous = Completion.DONE;
    try {
      acknowledgement.awaitWritten();
      writesAreFailing = false;
    } catch (BrokerException e) {
      // Consuming must go on, since that is what frees a full disk.
      if (!writesAreFailing) {
        LOG.warn("Acknowledgements cannot be written, so a crash may repeat their messages.", e);
      }
      writesAreFailing = true;
    }
  }

  /** Calls a message listener, and returns whether it ended normally. */
  boolean call(MessageListener listener, Delivery delivery) {
    try {
      listener.onMessage(handOver(delivery));
      return true;
    } catch (Exception | Error e) {
      // Whatever a listener throws, the session's other messages must still be delivered.
      LOG.warn("A MessageListener threw on delivery {} of a message.", delivery.deliveryCount(), e);
      return false;
    }
  }

  /** Acknowledges a delivery that a listener handled, or has one that it failed on redelivered. */
  void settle(Delivery delivery, boolean handled) {
    if (handled) {
      acknowledgeAutomatically(delivery);
    } else {
      link.release(delivery, true);
    }
  }

  void acknowledgeAutomatically(Delivery delivery) {
    try {
      Completion acknowledgement =
          link.acknowledge(delivery, SessionLink.Acknowledgement.AUTOMATIC);
      acknowledgement.await();
      if (mode != SessionMode.DUPS_OK && delivery.message().persistent()) {
        previous = acknowledgement;
      }
    } catch (BrokerException e) {
      // It may have taken effect, so keeping the message from the application could lose it.
      LOG.warn("A message could not be acknowledged, and may be delivered again.", e);
    }
  }

  @Override
  public void acknowledge() throws JMSException {
    checkOpen();
    if (mode == SessionMode.CLIENT || mode.isIndividual()) {
      JmsErrors.run(() -> link.acknowledgeAll().await());
    }
  }

  private void acknowledgeOne(Delivery delivery) throws JMSException {
    checkOpen();
    JmsErrors.run(() -> link.acknowledge(delivery, SessionLink.Acknowledgement.EXPLICIT).await());
  }

  /** Rolls back or recovers. A listener's own message goes back too, and is not acknowledged. */
  void releaseAll() throws JMSException {
    JmsErrors.run(() -> link.rollback());
  }

  void close() {
    closed = true;
  }

  private void checkOpen() throws IllegalStateException {
    if (closed) {
      throw new IllegalStateException(
          "The message cannot be acknowledged, because its session is closed.");
    }
  }
}
