package io.spillway.client;

import io.spillway.client.destination.Destinations;
import io.spillway.client.message.BodyStream;
import io.spillway.client.message.Messages;
import io.spillway.client.message.SendOptions;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueSender;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A MessageProducer, QueueSender and TopicPublisher, used by its session's thread. A send encodes
 * the message and passes it to the session's link. The broker knows of it only for advisories.
 */
final class ClientProducer implements QueueSender, TopicPublisher {
  private static final AtomicLong LAST_NUMBER = new AtomicLong();

  private final long number = LAST_NUMBER.incrementAndGet();
  private final ClientSession session;
  private final @Nullable Destination destination;
  private final @Nullable Address address;

  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;
  private boolean disableMessageId;
  private boolean disableTimestamp;
  private volatile boolean sentAsynchronously;
  private volatile boolean closed;

  ClientProducer(
      ClientSession session, @Nullable Destination destination, @Nullable Address address) {
    this.session = session;
    this.destination = destination;
    this.address = address;
    if (address != null) {
      session.link().noteProducer(number, address);
    }
  }

  @Override
  public void send(Message message) throws JMSException {
    send(message, deliveryMode, priority, timeToLive);
  }

  @Override
  public void send(Message message, int mode, int priority, long timeToLive) throws JMSException {
    sendToOwn(message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Message message, CompletionListener listener) throws JMSException {
    send(message, deliveryMode, priority, timeToLive, listener);
  }

  @Override
  public void send(
      Message message, int mode, int priority, long timeToLive, CompletionListener listener)
      throws JMSException {
    sendToOwn(message, options(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Destination to, Message message) throws JMSException {
    send(to, message, deliveryMode, priority, timeToLive);
  }

  @Override
  public void send(Destination to, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    sendToGiven(to, message, options(mode, priority, timeToLive), null);
  }

  @Override
  public void send(Destination to, Message message, CompletionListener listener)
      throws JMSException {
    send(to, message, deliveryMode, priority, timeToLive, listener);
  }

  @Override
  public void send(
      Destination to,
      Message message,
      int mode,
      int priority,
      long timeToLive,
      CompletionListener listener)
      throws JMSException {
    sendToGiven(to, message, options(mode, priority, timeToLive), required(listener));
  }

  @Override
  public void send(Queue queue, Message message) throws JMSException {
    send((Destination) queue, message);
  }

  @Override
  public void send(Queue queue, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send((Destination) queue, message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Message message) throws JMSException {
    send(message);
  }

  @Override
  public void publish(Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(message, mode, priority, timeToLive);
  }

  @Override
  public void publish(Topic topic, Message message) throws JMSException {
    send(topic, message);
  }

  @Override
  public void publish(Topic topic, Message message, int mode, int priority, long timeToLive)
      throws JMSException {
    send(topic, message, mode, priority, timeToLive);
  }

  private void sendToOwn(
      Message message, SendOptions options, @Nullable CompletionListener listener)
      throws JMSException {
    if (destination == null || address == null) {
      throw new UnsupportedOperationException(
          "This producer was created without a destination, so each send must give one.");
    }
    transmit(destination, address, message, options, listener);
  }

  private void sendToGiven(
      Destination to, Message message, SendOptions options, @Nullable CompletionListener listener)
      throws JMSException {
    if (destination != null) {
      throw new UnsupportedOperationException(
          "This producer was created with a destination, so a send must not give one.");
    }
    transmit(to, Destinations.addressOf(to), message, options, listener);
  }

  private void transmit(
      Destination to,
      Address toAddress,
      Message message,
      SendOptions options,
      @Nullable CompletionListener listener)
      throws JMSException {

    if (listener != null) {
      session.asyncSends().awaitRoom();
    }
    ClientConnection connection = session.connection();
    long nowMillis = connection.clock().millis();
    EncodedMessage encoded =
        connection.messages().encodeForSend(message, to, toAddress, options, nowMillis);
    BodyStream body = Messages.takeStream(message);
    try {
      Completion completion =
          body == null
              ? session.link().send(toAddress, encoded)
              : StreamedSend.send(session, toAddress, encoded, body);
      if (listener == null) {
        completion.await();
      } else {
        sentAsynchronously = true;
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        var send = new AsyncSends.Send(this, completion, message, encoded.size(), listener, loader);
        session.asyncSends().add(send);
      }
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    }
  }

  private SendOptions options(int mode, int priority, long timeToLive) throws JMSException {
    checkOpen();
    return new SendOptions(
        mode, priority, timeToLive, deliveryDelay, disableMessageId, disableTimestamp);
  }

  private static CompletionListener required(@Nullable CompletionListener listener) {
    if (listener == null) {
      throw new IllegalArgumentException("An asynchronous send needs a CompletionListener.");
    }
    return listener;
  }

  @Override
  public int getDeliveryMode() throws JMSException {
    checkOpen();
    return deliveryMode;
  }

  @Override
  public void setDeliveryMode(int deliveryMode) throws JMSException {
    checkOpen();
    this.deliveryMode = SendOptions.validMode(deliveryMode);
  }

  @Override
  public int getPriority() throws JMSException {
    checkOpen();
    return priority;
  }

  @Override
  public void setPriority(int priority) throws JMSException {
    checkOpen();
    this.priority = SendOptions.validPriority(priority);
  }

  @Override
  public long getTimeToLive() throws JMSException {
    checkOpen();
    return timeToLive;
  }

  @Override
  public void setTimeToLive(long timeToLive) throws JMSException {
    checkOpen();
    this.timeToLive = timeToLive;
  }

  @Override
  public long getDeliveryDelay() throws JMSException {
    checkOpen();
    return deliveryDelay;
  }

  @Override
  public void setDeliveryDelay(long deliveryDelay) throws JMSException {
    checkOpen();
    this.deliveryDelay = deliveryDelay;
  }

  @Override
  public boolean getDisableMessageID() throws JMSException {
    checkOpen();
    return disableMessageId;
  }

  @Override
  public void setDisableMessageID(boolean disable) throws JMSException {
    checkOpen();
    disableMessageId = disable;
  }

  @Override
  public boolean getDisableMessageTimestamp() throws JMSException {
    checkOpen();
    return disableTimestamp;
  }

  @Override
  public void setDisableMessageTimestamp(boolean disable) throws JMSException {
    checkOpen();
    disableTimestamp = disable;
  }

  @Override
  public @Nullable Destination getDestination() throws JMSException {
    checkOpen();
    return destination;
  }

  @Override
  public @Nullable Queue getQueue() throws JMSException {
    return getDestination() instanceof Queue queue ? queue : null;
  }

  @Override
  public @Nullable Topic getTopic() throws JMSException {
    return getDestination() instanceof Topic topic ? topic : null;
  }

  @Override
  public void close() throws JMSException {
    if (sentAsynchronously && !closed) {
      if (session.asyncSends().isCallbackOf(this)) {
        throw new IllegalStateException(
            "A CompletionListener must not close its own producer. Do that from another thread.");
      }
      session.asyncSends().awaitAll();
    }
    if (address != null && !closed && !session.isClosed()) {
      session.link().forgetProducer(number);
    }
    closed = true;
  }

  private void checkOpen() throws IllegalStateException {
    if (closed || session.isClosed()) {
      throw JmsErrors.closed("producer");
    }
  }
}
