package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TopicSession;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An application's session, by section 12.3 of the specification: it is in the container's
 * transaction if there is one, and otherwise acknowledges automatically, whatever mode was asked
 * for. One thread uses it at a time, but any may close it.
 */
final class SessionProxy extends PooledProxy {
  private static final Set<String> QUEUES_ONLY =
      Set.of("createBrowser", "createQueue", "createTemporaryQueue");
  private static final Set<String> TOPICS_ONLY =
      Set.of(
          "createDurableConsumer",
          "createDurableSubscriber",
          "createSharedConsumer",
          "createSharedDurableConsumer",
          "createTemporaryTopic",
          "createTopic",
          "unsubscribe");

  private final ContainerConnection connection;
  private final Class<? extends Session> type;
  private final int automaticMode;
  private final AtomicBoolean closed = new AtomicBoolean();

  SessionProxy(ContainerConnection connection, Class<? extends Session> type, int sessionMode) {
    this.connection = connection;
    this.type = type;
    automaticMode =
        sessionMode == Session.DUPS_OK_ACKNOWLEDGE ? sessionMode : Session.AUTO_ACKNOWLEDGE;
  }

  @Override
  @Nullable Object handle(Method method, Object[] arguments) throws JMSException {
    String name = method.getName();
    if (name.equals("run")) {
      throw Unchecked.from(Failures.noListeners("Session.run"));
    }
    Session session = handle().pooled().session();
    checkDomain(name);
    return switch (name) {
      case "setMessageListener", "getMessageListener" -> throw Failures.noListeners(name);
      case "commit", "rollback" ->
          throw Failures.forbidden(
              name, "Use a container-managed transaction, or UserTransaction.");
      case "getTransacted" -> enlist();
      case "getAcknowledgeMode" -> enlist() ? Session.SESSION_TRANSACTED : automaticMode;
      case "recover" -> {
        enlist();
        yield forward(session, method, arguments);
      }
      default -> create(session, method, arguments);
    };
  }

  private @Nullable Object create(Session session, Method method, Object[] arguments)
      throws JMSException {
    if (AutoCloseable.class.isAssignableFrom(method.getReturnType())) {
      return proxy(method.getReturnType(), new SessionChildProxy(this, method, arguments));
    }
    Object created = forward(session, method, arguments);
    if (created instanceof TemporaryQueue || created instanceof TemporaryTopic) {
      connection.own((Destination) created);
    }
    return created;
  }

  private void checkDomain(String name) throws JMSException {
    if ((type == QueueSession.class && TOPICS_ONLY.contains(name))
        || (type == TopicSession.class && QUEUES_ONLY.contains(name))) {
      throw new jakarta.jms.IllegalStateException(
          "A " + type.getSimpleName() + " has no " + name + ". Use a plain Session.");
    }
  }

  /** Joins the caller's transaction, and returns whether there is one. */
  boolean enlist() throws JMSException {
    return handle().enlist(connection.manager());
  }

  ContainerConnection connection() {
    return connection;
  }

  ConnectionHandle handle() throws JMSException {
    return connection.handleFor(this);
  }

  boolean isClosed() {
    return closed.get();
  }

  @Override
  void close() {
    if (!closed.getAndSet(true)) {
      connection.sessionClosed();
    }
  }
}
