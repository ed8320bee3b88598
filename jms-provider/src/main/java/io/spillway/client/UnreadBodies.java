package io.spillway.client;

import io.spillway.link.BodyLink;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import jakarta.jms.JMSException;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bodies that a session has handed out and its application has yet to read. Before the broker
 * could drop one, it is loaded if it fits the heap. Otherwise its automatic acknowledgement waits
 * for it to be read. Guarded by its monitor, which is never held while calling a body or the link.
 */
final class UnreadBodies {
  private static final Logger LOG = LoggerFactory.getLogger(UnreadBodies.class);

  private final SessionLink link;
  private final Consumer<Delivery> acknowledge;

  /** Weak, since nobody can read the body of a message that the application has dropped. */
  private final Set<LargeBody> unread = Collections.newSetFromMap(new WeakHashMap<>(0));

  /** The bodies whose acknowledgement is held back, each with the consumer that took it. */
  private final Map<LargeBody, ClientConsumer> heldBack = new LinkedHashMap<>(0);

  /** Keeps the monitor out of the way of sessions that never see a large body. */
  private volatile boolean used;

  UnreadBodies(SessionLink link, Consumer<Delivery> acknowledge) {
    this.link = link;
    this.acknowledge = acknowledge;
  }

  synchronized LargeBody open(BodyLink bodies, Delivery delivery) {
    var body = new LargeBody(bodies, delivery, this::onRead);
    unread.add(body);
    used = true;
    return body;
  }

  /** Acknowledges a body's message once the body has been read, which may be at once. */
  void acknowledgeOnceRead(LargeBody body, ClientConsumer consumer) {
    synchronized (this) {
      heldBack.put(body, consumer);
    }
    if (body.isRead()) {
      onRead(body);
    }
  }

  private void onRead(LargeBody body) {
    if (forget(body)) {
      acknowledge.accept(body.delivery());
    }
  }

  /** Tells whether the body's acknowledgement was being held back. */
  private synchronized boolean forget(LargeBody body) {
    unread.remove(body);
    return heldBack.remove(body) != null;
  }

  /**
   * Loads the unread bodies that fit the heap. It takes one at a time, so that those of messages
   * which the application has dropped cannot fill the heap together.
   */
  void keepAll() {
    boolean more = used;
    while (more) {
      more = keepNext();
    }
  }

  private boolean keepNext() {
    LargeBody body;
    synchronized (this) {
      Iterator<LargeBody> bodies = unread.iterator();
      if (!bodies.hasNext()) {
        return false;
      }
      body = bodies.next();
      bodies.remove();
    }
    keep(body);
    return true;
  }

  private static boolean keep(LargeBody body) {
    try {
      return body.keep();
    } catch (JMSException e) {
      LOG.warn("The body of a received message could not be read. {}", e.getMessage());
      return false;
    }
  }

  /** Tells whether a message whose listener has returned may be acknowledged. */
  boolean keepAfterListener(LargeBody body) {
    boolean kept = keep(body);
    if (!kept) {
      forget(body);
      markReturned(body);
    }
    return kept;
  }

  /** Keeps what fits, and returns the rest of a closing consumer's messages to their queues. */
  void closeConsumer(ClientConsumer consumer) {
    keepAll();
    for (LargeBody body : heldBack()) {
      if (isHeldBy(consumer, body) && forget(body)) {
        markReturned(body);
        link.release(body.delivery(), true);
      }
    }
  }

  private synchronized boolean isHeldBy(ClientConsumer consumer, LargeBody body) {
    return consumer.equals(heldBack.get(body));
  }

  /**
   * Comes before a recover or a close. Of the messages whose acknowledgement is held back, it keeps
   * those that fit, and notes that the session is giving back the rest.
   */
  void giveBackAll() {
    for (LargeBody body : heldBack()) {
      if (!keep(body) && forget(body)) {
        markReturned(body);
      }
    }
  }

  private synchronized List<LargeBody> heldBack() {
    return List.copyOf(heldBack.keySet());
  }

  private static void markReturned(LargeBody body) {
    body.markReturned();
    LOG.warn(
        "A message goes back to its queue, because its body of {} bytes was not read to its end.",
        body.length());
  }
}
