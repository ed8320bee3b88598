package io.spillway.client;

import io.spillway.client.message.Acknowledger;
import io.spillway.client.message.Messages;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.EncodedMessage;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acknowledges or releases each delivery as the session's mode requires. Safe for any thread. */
final class Acknowledgements implements Acknowledger {
  private static final Logger LOG = LoggerFactory.getLogger(Acknowledgements.class);

  private final SessionLink link;
  private final SessionMode mode;
  private final Messages messages;
  private final Supplier<BodyLink> bodies;
  private final UnreadBodies unread;

  private volatile boolean inBranch;
  private volatile boolean closed;

  /** The last automatic acknowledgement, which may not have been written yet. */
  private volatile Completion previous = Completion.DONE;

  private volatile boolean writesAreFailing;

  Acknowledgements(
      SessionLink link, SessionMode mode, Messages messages, Supplier<BodyLink> bodies) {
    this.link = link;
    this.mode = mode;
    this.messages = messages;
    this.bodies = bodies;
    this.unread = new UnreadBodies(link, this::acknowledgeAutomatically);
  }

  /**
   * A delivery as the application gets it.
   *
   * @param unreadBody null if the message has its body with it
   */
  record Opened(Message message, @Nullable LargeBody unreadBody) {}

  UnreadBodies unread() {
    return unread;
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

  /**
   * Makes the application's message, whose {@code acknowledge} does what the mode says. If its body
   * cannot be read, this throws, and the delivery has gone back.
   */
  Opened open(Delivery delivery) {
    writePrevious();
    Acknowledger acknowledger = mode.isIndividual() ? () -> acknowledgeOne(delivery) : this;
    EncodedMessage message = delivery.message();
    LargeBody body = null;
    if (message.hasBodyPointer() && LargeBody.isReadAtOnce(message)) {
      message = readWhole(delivery);
    } else if (message.hasBodyPointer()) {
      body = unread.open(bodies.get(), delivery);
    }
    return new Opened(messages.decode(message, delivery.deliveryCount(), acknowledger, body), body);
  }

  private EncodedMessage readWhole(Delivery delivery) {
    try {
      return LargeBody.readWhole(bodies.get(), delivery);
    } catch (BrokerException e) {
      try {
        // Damage uses up attempts, so that the message ends as a dead letter and blocks no others.
        link.release(delivery, e.isAboutBody());
      } catch (BrokerException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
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

  /** Calls a message listener, and returns whether the message may be acknowledged for it. */
  boolean call(MessageListener listener, Delivery delivery) {
    Opened opened;
    try {
      opened = open(delivery);
    } catch (BrokerException e) {
      LOG.warn("A message was not given to its listener. {}", e.getMessage());
      return false;
    }
    try {
      listener.onMessage(opened.message());
      LargeBody body = opened.unreadBody();
      return body == null || !isAutomatic() || unread.keepAfterListener(body);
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
      unread.keepAll();
      try {
        link.acknowledgeAll().await();
      } catch (BrokerException e) {
        throw JmsErrors.from(e);
      }
    }
  }

  private void acknowledgeOne(Delivery delivery) throws JMSException {
    checkOpen();
    unread.keepAll();
    try {
      link.acknowledge(delivery, SessionLink.Acknowledgement.EXPLICIT).await();
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    }
  }

  void close() {
    unread.keepAll();
    unread.giveBackAll();
    closed = true;
  }

  private void checkOpen() throws IllegalStateException {
    if (closed) {
      throw new IllegalStateException(
          "The message cannot be acknowledged, because its session is closed.");
    }
  }
}
