package io.spillway.client;

import io.spillway.client.destination.Destinations;
import io.spillway.client.message.Messages;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows a queue's waiting messages a page at a time. It belongs to its session's thread. */
final class ClientBrowser implements QueueBrowser {
  private final ClientSession session;
  private final Queue queue;
  private final Address address;
  private final @Nullable String selector;

  private volatile boolean closed;

  ClientBrowser(ClientSession session, Queue queue, @Nullable String selector) throws JMSException {
    this.session = session;
    this.queue = queue;
    this.address = Destinations.addressOf(queue);
    this.selector = selector;
    // This reports a bad queue or selector at once. A cursor holds nothing on the broker.
    openCursor();
  }

  @Override
  public Queue getQueue() throws JMSException {
    checkOpen();
    return queue;
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return selector;
  }

  @Override
  public Enumeration<Message> getEnumeration() throws JMSException {
    checkOpen();
    return new Pages(openCursor());
  }

  @Override
  public void close() {
    closed = true;
  }

  private BrowserLink openCursor() throws JMSException {
    return JmsErrors.get(() -> session.link().openBrowser(address, selector));
  }

  private boolean isClosed() {
    return closed || session.isClosed();
  }

  private void checkOpen() throws IllegalStateException {
    if (isClosed()) {
      throw JmsErrors.closed("browser");
    }
  }

  /** One pass over the queue, which ends early if the browser closes. */
  @SuppressWarnings("JdkObsolete") // QueueBrowser asks for an Enumeration.
  private final class Pages implements Enumeration<Message> {
    private final BrowserLink cursor;
    private Iterator<Delivery> page = Collections.emptyIterator();
    private @Nullable Message next;
    private boolean ended;

    Pages(BrowserLink cursor) {
      this.cursor = cursor;
    }

    @Override
    public boolean hasMoreElements() {
      while (next == null && !ended && !isClosed()) {
        if (page.hasNext()) {
          next = open(page.next());
        } else {
          page = Unchecked.get(() -> JmsErrors.get(cursor::nextPage)).iterator();
          ended = !page.hasNext();
        }
      }
      return next != null && !isClosed();
    }

    @Override
    public Message nextElement() {
      if (!hasMoreElements()) {
        throw new NoSuchElementException("The browser has no more messages.");
      }
      Message message = Objects.requireNonNull(next);
      next = null;
      return message;
    }

    /** Returns null for a message that was consumed before its body could be read. */
    private @Nullable Message open(Delivery delivery) {
      Messages messages = session.connection().messages();
      int count = delivery.deliveryCount();
      if (!delivery.message().hasBodyPointer()) {
        return messages.decode(delivery.message(), count, null);
      }
      BodyLink bodies = session.connection().bodies();
      if (LargeBody.isReadAtOnce(delivery.message())) {
        try {
          return messages.decode(LargeBody.readWhole(bodies, delivery), count, null);
        } catch (BrokerException e) {
          if (e.reason() == BrokerException.Reason.BODY_GONE) {
            return null;
          }
          // The headers can still be shown. Reading the body will meet the failure again.
        }
      }
      return messages.decode(
          delivery.message(), count, null, new LargeBody(bodies, delivery, body -> {}));
    }
  }
}
