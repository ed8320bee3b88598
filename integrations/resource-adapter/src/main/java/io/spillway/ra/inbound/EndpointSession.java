package io.spillway.ra.inbound;

import static java.util.Objects.requireNonNull;

import io.spillway.ra.connect.Enlistment;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One consumer and one session, which deliver one message at a time to a bean.
 *
 * <p>Each has its own consumer, and {@link #start} returns only when the delivery is over. So no
 * message waits behind a busy bean, a message group stays in order, and an idle session holds
 * neither a transaction nor a container thread. The consumer's thread and the container's never run
 * at once, so the fields need no lock.
 */
final class EndpointSession implements ServerSessionPool, ServerSession {
  private static final Method ON_MESSAGE = onMessage();

  private final XASession session;
  private final Enlistment enlistment;
  private final MessageEndpointFactory endpoints;
  private final WorkManager work;
  private final boolean transacted;
  private final MessageListener listener = this::callBean;
  private volatile @Nullable MessageEndpoint endpoint;
  private volatile @Nullable Exception failure;

  EndpointSession(XASession session, MessageEndpointFactory endpoints, WorkManager work)
      throws JMSException {
    this.session = session;
    enlistment = new Enlistment(session.getXAResource(), () -> {});
    this.endpoints = endpoints;
    this.work = work;
    try {
      transacted = isTransacted(endpoints);
    } catch (ResourceException e) {
      throw failed("The bean cannot be called.", e);
    }
    session.setMessageListener(listener);
  }

  static boolean isTransacted(MessageEndpointFactory endpoints) throws ResourceException {
    try {
      return endpoints.isDeliveryTransacted(ON_MESSAGE);
    } catch (NoSuchMethodException e) {
      throw new ResourceException("The bean is not a MessageListener.", e);
    }
  }

  @Override
  public ServerSession getServerSession() {
    return this;
  }

  @Override
  public Session getSession() {
    return session;
  }

  /** If this throws, the provider pauses and offers the message again. */
  @Override
  public void start() throws JMSException {
    failure = null;
    try {
      work.doWork(new Task(this::deliver));
    } catch (ResourceException e) {
      failure = e;
    }
    Exception cause = failure;
    if (cause != null) {
      giveBack();
      throw failed("The container could not take a message for the bean.", cause);
    }
  }

  private void deliver() {
    try {
      // An endpoint for each delivery, since a container may discard one whose bean has thrown.
      MessageEndpoint created = endpoints.createEndpoint(transacted ? enlistment : null);
      endpoint = created;
      try {
        // The transaction starts first, so the message is in it from the moment that it is taken.
        created.beforeDelivery(ON_MESSAGE);
        try {
          if (transacted && !enlistment.isActive()) {
            // The message would be acknowledged on its own, and so be lost by a rollback.
            throw new ResourceException("The session could not join the bean's transaction.");
          }
          session.run();
        } finally {
          finish(created);
        }
      } finally {
        endpoint = null;
        created.release();
      }
    } catch (ResourceException | NoSuchMethodException | RuntimeException e) {
      failure = e;
    }
  }

  /** Some containers report a rollback by throwing, which is no reason to pause delivery. */
  private static void finish(MessageEndpoint delivered) {
    try {
      delivered.afterDelivery();
    } catch (ResourceException | RuntimeException e) {
      LoggerFactory.getLogger(EndpointSession.class)
          .warn("The container could not complete the delivery of a message to a bean.", e);
    }
  }

  private void callBean(Message message) {
    ((MessageListener) requireNonNull(endpoint)).onMessage(message);
  }

  /** Running without a listener releases the message, with no delivery attempt counted. */
  private void giveBack() throws JMSException {
    session.setMessageListener(null);
    try {
      session.run();
    } finally {
      session.setMessageListener(listener);
    }
  }

  private static JMSException failed(String text, Exception cause) {
    var failure = new JMSException(text + " " + cause.getMessage(), null, cause);
    failure.initCause(cause);
    return failure;
  }

  private static Method onMessage() {
    try {
      return MessageListener.class.getMethod("onMessage", Message.class);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("MessageListener has no onMessage.", e);
    }
  }
}
