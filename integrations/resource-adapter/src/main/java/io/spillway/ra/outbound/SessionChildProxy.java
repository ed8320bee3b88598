package io.spillway.ra.outbound;

import static java.util.Objects.requireNonNull;

import io.spillway.client.ClientConsumer;
import io.spillway.client.context.ContextConsumer;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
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
final class SessionChildProxy extends PooledProxy implements ContextConsumer.BodyReceiver {
  private static final long NO_WAIT = -1;

  private final SessionProxy session;
  private final Method creation;
  private final Object[] creationArguments;
  private final Map<Method, Object[]> settings = new HashMap<>();
  private volatile Opened current;
  private volatile boolean closed;

  SessionChildProxy(SessionProxy session, Method creation, Object[] creationArguments)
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
        yield current.handle().send(() -> forward(producer, method, arguments));
      }
      case "receive" -> receive(arguments.length == 0 ? 0 : (long) arguments[0], null);
      case "receiveNoWait" -> receive(NO_WAIT, null);
      default -> {
        Object result = forward(target, method, arguments);
        if (name.startsWith("set")) {
          settings.put(method, arguments);
        }
        yield result;
      }
    };
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
    return type.cast(receive(timeoutMillis, type));
  }

  /** Returns the next message, or its body if a type is given. A zero timeout never expires. */
  private @Nullable Object receive(long timeoutMillis, @Nullable Class<?> bodyType)
      throws JMSException {
    target(); // A closed consumer is refused, even if its connection has not been started.
    long beganNanos = System.nanoTime();
    if (!session.connection().awaitStart(timeoutMillis, () -> closed || session.isClosed())) {
      return null;
    }
    session.enlist();
    var consumer = (ClientConsumer) target();
    ConnectionHandle handle = current.handle();
    handle.checkNotInterrupted(); // From here on, a timeout closes this consumer.
    long waitedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
    long leftMillis = timeoutMillis > waitedMillis ? timeoutMillis - waitedMillis : NO_WAIT;
    long millis = timeoutMillis == 0 ? 0 : leftMillis;
    Object received =
        bodyType == null ? consumer.receive(millis) : consumer.receiveBody(bodyType, millis);
    if (received == null) {
      handle.checkNotInterrupted();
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
    ConnectionHandle handle = session.handle();
    var target =
        (AutoCloseable)
            requireNonNull(forward(handle.pooled().session(), creation, creationArguments));
    handle.track(target);
    if (session.isClosed() || !handle.isValid()) {
      // The handle was closed meanwhile, and the target must not stay in the pooled session.
      handle.discard(target);
    }
    for (Map.Entry<Method, Object[]> setting : settings.entrySet()) {
      forward(target, setting.getKey(), setting.getValue());
    }
    return new Opened(handle, target);
  }

  @Override
  void close() {
    closed = true;
    session.connection().wake();
    current.close();
  }

  private record Opened(ConnectionHandle handle, AutoCloseable target) {
    boolean isOpen() {
      return handle.isTracking(target);
    }

    void close() {
      handle.discard(target);
    }
  }
}
