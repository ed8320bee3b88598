package io.spillway.ra.outbound;

import static java.util.Objects.requireNonNull;

import io.spillway.client.ClientConsumer;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An application's producer, consumer or browser. It remembers how it was made and set up, so that
 * it can follow its session to another pooled session. Any thread may close it.
 */
final class ChildGuard extends Guard {
  static final long NO_WAIT = -1;

  /** One of the provider's ways to receive. A timeout of zero never expires. */
  interface Receive<T> {
    @Nullable T from(ClientConsumer consumer, long timeoutMillis) throws JMSException;
  }

  private final SessionGuard session;
  private final Method creation;
  private final Object[] creationArguments;
  private final Map<Method, Object[]> settings = new HashMap<>();
  private volatile Opened current;
  private volatile boolean closed;

  ChildGuard(SessionGuard session, Method creation, Object[] creationArguments)
      throws JMSException {
    this.session = session;
    this.creation = creation;
    this.creationArguments = creationArguments;
    current = open();
  }

  @Override
  @Nullable Object handle(Method method, Object[] arguments) throws JMSException {
    String name = method.getName();
    AutoCloseable target = target();
    return switch (name) {
      case "setMessageListener", "getMessageListener" -> throw Failures.noListeners(name);
      case "send", "publish" -> {
        if (List.of(method.getParameterTypes()).contains(CompletionListener.class)) {
          throw Failures.noAsyncSend();
        }
        session.enlist();
        AutoCloseable producer = target();
        yield current.lease().send(() -> forward(producer, method, arguments));
      }
      case "receive" -> receive(arguments.length == 0 ? 0 : (long) arguments[0]);
      case "receiveNoWait" -> receive(NO_WAIT);
      default -> {
        Object result = forward(target, method, arguments);
        if (name.startsWith("set")) {
          settings.put(method, arguments);
        }
        yield result;
      }
    };
  }

  private @Nullable Message receive(long timeoutMillis) throws JMSException {
    return receive(
        timeoutMillis,
        (consumer, millis) -> millis < 0 ? consumer.receiveNoWait() : consumer.receive(millis));
  }

  <T> @Nullable T receive(long timeoutMillis, Receive<T> way) throws JMSException {
    target(); // A closed consumer is refused, even if its connection has not been started.
    long beganNanos = System.nanoTime();
    if (!session.connection().awaitStart(timeoutMillis, () -> closed || session.isClosed())) {
      return null;
    }
    session.enlist();
    var consumer = (ClientConsumer) target();
    Lease lease = current.lease();
    lease.checkNotInterrupted(); // From here on, a timeout closes this consumer.
    long waitedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
    long leftMillis = timeoutMillis > waitedMillis ? timeoutMillis - waitedMillis : NO_WAIT;
    T received = way.from(consumer, timeoutMillis == 0 ? 0 : leftMillis);
    if (received == null) {
      lease.checkNotInterrupted();
    }
    return received;
  }

  private AutoCloseable target() throws JMSException {
    if (closed) {
      throw Failures.closed(creation.getReturnType().getSimpleName());
    }
    if (session.isClosed() || !current.isOpen()) {
      current = open();
      if (closed) {
        // Closed from another thread meanwhile. A consumer left open would hold a subscription.
        current.close();
      }
    }
    return current.target();
  }

  private Opened open() throws JMSException {
    Lease lease = session.lease();
    var target =
        (AutoCloseable)
            requireNonNull(forward(lease.pooled().session(), creation, creationArguments));
    lease.track(target);
    if (session.isClosed() || !lease.isValid()) {
      lease.discard(target); // The lease ended meanwhile, and this must not go into the pool.
    }
    for (Map.Entry<Method, Object[]> setting : settings.entrySet()) {
      forward(target, setting.getKey(), setting.getValue());
    }
    return new Opened(lease, target);
  }

  @Override
  void close() {
    closed = true;
    session.connection().wake();
    current.close();
  }

  private record Opened(Lease lease, AutoCloseable target) {
    boolean isOpen() {
      return lease.isTracking(target);
    }

    void close() {
      lease.discard(target);
    }
  }
}
