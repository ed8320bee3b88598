package io.spillway.client;

import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.link.Uninterruptibly;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A ConnectionConsumer: a thread that takes messages, stages them, and loads them into the sessions
 * of an application server's pool. Its monitor guards staged, askingPool and closed.
 */
final class ServerSessionFeeder implements ConnectionConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(ServerSessionFeeder.class);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The most messages in one load, whatever {@code maxMessages} says. */
  private static final int MAX_LOAD = 1000;

  /** A load takes no more messages once it has this many bytes. */
  private static final int MAX_LOAD_BYTES = 1 << 20;

  private final ClientConnection connection;
  private final SessionLink link;
  private final ConsumerLink consumer;
  private final ServerSessionPool pool;
  private final int maxMessages;
  private final WakeupSignal signal = new WakeupSignal();
  private final Set<StagedDelivery> staged = new HashSet<>();
  private final Thread thread = CallbackThreads.create("connection-consumer", this::run);

  private volatile boolean closing;
  private boolean askingPool;
  private boolean closed;

  ServerSessionFeeder(
      ClientConnection connection,
      SessionLink link,
      ConsumerSpec spec,
      ServerSessionPool pool,
      int maxMessages) {
    this.connection = connection;
    this.link = link;
    this.pool = pool;
    this.maxMessages = Math.min(maxMessages, MAX_LOAD);
    consumer = link.openConsumer(spec, signal::raise);
  }

  void start() {
    thread.start();
  }

  void wake() {
    signal.raise();
  }

  private void run() {
    while (true) {
      int seen = signal.count();
      if (closing) {
        return;
      }
      try {
        if (!feed()) {
          signal.idle(seen, WakeupSignal.FOREVER);
        }
      } catch (JMSException | RuntimeException e) {
        int failedAt = signal.count();
        if (!closing) {
          LOG.warn("Messages could not be given to a ServerSession. Trying again shortly.", e);
          signal.idle(failedAt, RETRY_NANOS);
        }
      }
    }
  }

  /** Loads and starts one server session; false if there is nothing to load. */
  private boolean feed() throws JMSException {
    StagedDelivery first = stage(true);
    if (first == null) {
      return false;
    }
    List<StagedDelivery> load = new ArrayList<>(List.of(first));
    try {
      // The pool may block, so the rest of the load is left for other consumers until it answers.
      consumer.withdraw();
      ServerSession server = askPool();
      try {
        SessionInbox inbox = inboxOf(server.getSession());
        fill(load);
        load.forEach(inbox::load);
      } finally {
        server.start(); // Even with nothing loaded, as only this returns it to its pool.
      }
      return true;
    } catch (JMSException | RuntimeException e) {
      load.forEach(StagedDelivery::release);
      throw e;
    }
  }

  private ServerSession askPool() throws JMSException {
    synchronized (this) {
      if (closing) {
        throw JmsErrors.closed("connection consumer");
      }
      askingPool = true;
    }
    try {
      return pool.getServerSession();
    } finally {
      synchronized (this) {
        askingPool = false;
      }
      Thread.interrupted(); // An interrupt from close() must not reach a listener on this thread.
    }
  }

  private void fill(List<StagedDelivery> load) {
    long bytes = load.get(0).sizeBytes();
    while (load.size() < maxMessages && bytes < MAX_LOAD_BYTES) {
      StagedDelivery next = stage(false);
      if (next == null) {
        return;
      }
      load.add(next);
      bytes += next.sizeBytes();
    }
  }

  private SessionInbox inboxOf(Session session) throws JMSException {
    if (!(session instanceof ClientSession ours) || ours.getMessageListener() == null) {
      throw new IllegalStateException(
          "A ServerSession must have a Spillway session, unwrapped and with a MessageListener.");
    }
    if (ours.connection() != connection && !ours.deliveries().allowsListeners()) {
      throw new IllegalStateException("The ServerSession's own connection is not started.");
    }
    return ours.deliveries().inbox();
  }

  private synchronized @Nullable StagedDelivery stage(boolean wantsWakeUp) {
    if (closed || connection.health().isBroken()) {
      return null;
    }
    if (!isDelivering()) {
      consumer.withdraw();
      return null;
    }
    Delivery delivery = wantsWakeUp ? consumer.poll(true) : consumer.ask();
    if (delivery == null) {
      return null;
    }
    var taken = new StagedDelivery(delivery);
    staged.add(taken);
    return taken;
  }

  private boolean isDelivering() {
    return !closing && connection.delivery().allowsListeners();
  }

  @Override
  public ServerSessionPool getServerSessionPool() throws JMSException {
    if (closing) {
      throw JmsErrors.closed("connection consumer");
    }
    return pool;
  }

  @Override
  public void close() {
    synchronized (this) {
      closing = true;
      if (askingPool) {
        thread.interrupt(); // Nothing else ends a wait inside the pool.
      }
    }
    signal.raise();
    Uninterruptibly.join(thread);
    synchronized (this) {
      if (!closed) {
        closed = true;
        LinkHealth health = connection.health();
        health.closeQuietly(() -> List.copyOf(staged).forEach(StagedDelivery::release));
        health.closeQuietly(link::close);
        connection.forget(this);
      }
    }
  }

  /** A delivery on its way to a server session. It is transferred or released, once. */
  final class StagedDelivery {
    private final Delivery delivery;

    private StagedDelivery(Delivery delivery) {
      this.delivery = delivery;
    }

    Delivery delivery() {
      return delivery;
    }

    boolean isDeliverable() {
      return isDelivering();
    }

    /** Returns false if the delivery has already been released. */
    boolean transferTo(SessionLink session) {
      synchronized (ServerSessionFeeder.this) {
        boolean outstanding = staged.remove(this);
        if (outstanding) {
          link.transfer(delivery, session);
        }
        return outstanding;
      }
    }

    void release() {
      synchronized (ServerSessionFeeder.this) {
        if (staged.remove(this)) {
          link.release(delivery, false);
        }
      }
    }

    private int sizeBytes() {
      return delivery.message().size();
    }
  }
}
