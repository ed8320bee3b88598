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

/** Acknowledges or releases each delivery as the session's mode requires. Safe for any thread. */
final class Acknowledgements implements Acknowledger {
  private static final Logger LOG = LoggerFactory.getLogger(Acknowledgements.class);

  private final SessionLink link;
  private final SessionMode mode;
  private final Messages messages;

  private volatile boolean inBranch;
  private volatile boolean closed;

  /** The last automatic acknowledgement, which may not have been written yet. */
  private volatile Completion previous = Completion.DONE;

  private volatile boolean writesAreFailing;

  Acknowledgements(SessionLink link, SessionMode mode, Messages messages) {
    this.link = link;
    this.mode = mode;
    this.messages = messages;
  }

  /**
   * Whether deliveries are now acknowledged automatically. In an XA branch the commit does that.
   */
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
  Message toMessage(Delivery delivery) {
    writePrevious();
    Acknowledger acknowledger = mode.isIndividual() ? () -> acknowledgeOne(delivery) : this;
    return messages.decode(delivery.message(), delivery.deliveryCount(), acknowledger);
  }

  /**
   * Waits until the previous acknowledgement is written, so that a crash repeats at most one
   * message. Doing so only when the next message is ready often lets it share another write.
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
      listener.onMessage(toMessage(delivery));
      return true;
    } catch (Exception | Error e) {
      // Whatever a listener throws, the session's other messages must still be delivered.
      LOG.warn("A MessageListener threw on delivery {} of a message.", delivery.deliveryCount(), e);
      return false;
    }
  }

  /** Acknowledges a delivery that the listener handled, or releases it for redelivery. */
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
      // The acknowledgement may have taken effect, so withholding the message could lose it.
      LOG.warn("A message could not be acknowledged, and may be delivered again.", e);
    }
  }

  @Override
  public void acknowledge() throws JMSException {
    checkOpen();
    if (mode == SessionMode.CLIENT || mode.isIndividual()) {
      try {
        link.acknowledgeAll().await();
      } catch (BrokerException e) {
        throw JmsErrors.from(e);
      }
    }
  }

  private void acknowledgeOne(Delivery delivery) throws JMSException {
    checkOpen();
    try {
      link.acknowledge(delivery, SessionLink.Acknowledgement.EXPLICIT).await();
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    }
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
