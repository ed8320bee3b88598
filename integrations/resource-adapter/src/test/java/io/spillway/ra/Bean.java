package io.spillway.ra;

import static org.awaitility.Awaitility.await;

import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A message-driven bean, with the transaction that a container would put around each call. */
final class Bean implements MessageEndpointFactory {
  /** How a call's transaction ends. */
  enum Outcome {
    COMMIT,
    ROLLBACK,
    LEAVE_PREPARED
  }

  interface Body {
    Outcome onMessage(Message message) throws Exception;
  }

  /** "TEXT#DELIVERY" for each call so far. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  final AtomicInteger endpointsToRefuse = new AtomicInteger();
  final AtomicInteger enlistmentsToSkip = new AtomicInteger();
  final AtomicInteger endpointsInUse = new AtomicInteger();
  private final boolean transacted;
  private final Body body;

  Bean() {
    this(true, message -> Outcome.COMMIT);
  }

  Bean(boolean transacted, Body body) {
    this.transacted = transacted;
    this.body = body;
  }

  /** Waits until that many calls have begun and none is under way. */
  List<String> awaitCalls(int count) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMillis(Container.WAIT_MILLIS))
        .until(() -> calls.size() >= count && endpointsInUse.get() == 0);
    return calls;
  }

  @Override
  public MessageEndpoint createEndpoint(XAResource resource) throws UnavailableException {
    if (endpointsToRefuse.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      throw new UnavailableException("The application is not ready.");
    }
    endpointsInUse.incrementAndGet();
    return new Endpoint(resource);
  }

  @Override
  public MessageEndpoint createEndpoint(XAResource resource, long timeout)
      throws UnavailableException {
    return createEndpoint(resource);
  }

  @Override
  public boolean isDeliveryTransacted(Method method) {
    return transacted;
  }

  @Override
  public String getActivationName() {
    return "bean";
  }

  @Override
  public Class<?> getEndpointClass() {
    return Endpoint.class;
  }

  private final class Endpoint implements MessageEndpoint, MessageListener {
    private final XAResource resource;
    private final Xid xid = new TestXid();
    private boolean enlisted;
    private Outcome outcome = Outcome.ROLLBACK;

    Endpoint(XAResource resource) {
      this.resource = resource;
    }

    @Override
    public void beforeDelivery(Method method) throws ResourceException {
      try {
        if (transacted && enlistmentsToSkip.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
          resource.start(xid, XAResource.TMNOFLAGS);
          enlisted = true;
        }
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void onMessage(Message message) {
      try {
        calls.add(
            message.getBody(String.class) + "#" + message.getIntProperty("JMSXDeliveryCount"));
        outcome = body.onMessage(message);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void afterDelivery() throws ResourceException {
      if (!enlisted) {
        return;
      }
      try {
        resource.end(xid, XAResource.TMSUCCESS);
        switch (outcome) {
          case COMMIT -> resource.commit(xid, true);
          case ROLLBACK -> resource.rollback(xid);
          case LEAVE_PREPARED -> resource.prepare(xid);
        }
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void release() {
      endpointsInUse.decrementAndGet();
    }
  }
}
