package io.spillway.ra.inbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.ra.connect.ActiveMqProperties;
import io.spillway.ra.connect.AdapterContext;
import io.spillway.ra.connect.ConnectionFactories;
import io.spillway.ra.connect.Login;
import io.spillway.ra.connect.PropertyText;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkManager;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one message-driven bean connected to its broker until it is stopped. The monitor guards the
 * connection, and is never held while one is opened or closed.
 */
public final class Activation {
  private static final Logger LOG = LoggerFactory.getLogger(Activation.class);

  /** How long a deployment waits to hear whether the broker accepts the bean's properties. */
  private static final long FIRST_ATTEMPT_SECONDS = 10;

  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 5000;

  private final ConnectionFactories factories;
  private final Login login;
  private final ActivationConfig config;
  private final WorkManager work;
  private final MessageEndpointFactory endpoints;
  private final CountDownLatch stopped = new CountDownLatch(1);

  /** The first attempt's outcome: empty unless the broker refused a property. */
  private final CompletableFuture<Optional<InvalidPropertyException>> firstAttempt =
      new CompletableFuture<>();

  private @Nullable Connection connection;

  private Activation(
      AdapterContext adapter,
      WorkManager work,
      MessageEndpointFactory endpoints,
      SpillwayActivationSpec spec)
      throws ResourceException {
    spec.validate();
    login = spec.loginThrough(adapter);
    ConnectionFactories.check(login);
    refuseLocalTransactions(spec, endpoints);
    factories = adapter.factories();
    config = ActivationConfig.of(spec);
    this.work = work;
    this.endpoints = endpoints;
  }

  /** Starts delivery. A bad property fails the call, but a broker that is down does not. */
  public static Activation start(
      AdapterContext adapter,
      WorkManager work,
      MessageEndpointFactory endpoints,
      SpillwayActivationSpec spec)
      throws ResourceException {
    var activation = new Activation(adapter, work, endpoints, spec);
    work.scheduleWork(new Task(activation::connectWithRetries));
    activation.firstAttempt.completeOnTimeout(Optional.empty(), FIRST_ATTEMPT_SECONDS, SECONDS);
    Optional<InvalidPropertyException> refusal = activation.firstAttempt.join();
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    return activation;
  }

  /**
   * ActiveMQ's adapters can keep a bean's message out of its container transaction, and this one
   * cannot. For a bean without transactions the option changes nothing, so it is accepted.
   */
  private static void refuseLocalTransactions(
      SpillwayActivationSpec spec, MessageEndpointFactory endpoints) throws ResourceException {
    String localTx = spec.getUseLocalTx();
    if (localTx == null && spec.getResourceAdapter() instanceof ActiveMqProperties adapter) {
      localTx = adapter.getUseLocalTx();
    }
    boolean artemis = ActivationConfig.choice("useLocalTx", localTx, "false", "true");
    boolean classic =
        ActivationConfig.choice(
            "useRAManagedTransaction", spec.getUseRAManagedTransaction(), "false", "true");
    if ((artemis || classic) && EndpointSession.isTransacted(endpoints)) {
      throw PropertyText.invalid(
          artemis ? "useLocalTx" : "useRAManagedTransaction",
          "cannot be true for a bean with container transactions, which each message joins. Remove"
              + " it, or make onMessage NOT_SUPPORTED.");
    }
  }

  /** Returns once the deliveries that are under way have ended. */
  public void stop() {
    Connection current;
    synchronized (this) {
      stopped.countDown();
      current = connection;
      connection = null;
    }
    if (current != null) {
      close(current);
    }
  }

  private void connectWithRetries() {
    String reported = "";
    long pauseMillis = FIRST_PAUSE_MILLIS;
    do {
      try {
        connect();
        if (!firstAttempt.complete(Optional.empty())) {
          LOG.info("The bean on {} is connected.", config);
        }
        return;
      } catch (JMSException | RuntimeException e) {
        Optional<InvalidPropertyException> refusal = propertyAtFault(e);
        if (firstAttempt.complete(refusal) && refusal.isPresent()) {
          return;
        }
        // Once for each reason, so that a long outage does not fill the log.
        String reason = refusal.isPresent() ? refusal.get().getMessage() : e.toString();
        if (!reported.equals(reason)) {
          LOG.warn("The bean on {} cannot connect, and will keep trying. {}", config, reason);
          reported = String.valueOf(reason);
        }
      }
      pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    } while (pause(pauseMillis));
  }

  private void connect() throws JMSException {
    XAConnection opened = factories.connect(login);
    boolean kept = false;
    try {
      for (int i = 0; i < config.maxSessions(); i++) {
        XASession session = opened.createXASession();
        config.consume(opened, session, new EndpointSession(session, endpoints, work));
      }
      // The provider tells a new listener of an earlier failure, so none is missed.
      synchronized (this) {
        if (stopped.getCount() > 0) {
          opened.start();
          opened.setExceptionListener(failure -> reconnect(opened, failure));
          connection = opened;
          kept = true;
        }
      }
    } finally {
      if (!kept) {
        close(opened);
      }
    }
  }

  /** Runs on a thread that the provider has made for the purpose. */
  private void reconnect(Connection lost, JMSException failure) {
    LOG.warn(
        "The bean on {} has lost its broker, and will reconnect. {}", config, failure.getMessage());
    // The connection stays current while it closes, so that stop() also waits for its deliveries.
    close(lost);
    while (pause(FIRST_PAUSE_MILLIS)) {
      try {
        work.scheduleWork(new Task(this::connectWithRetries));
        return;
      } catch (WorkException e) {
        LOG.warn(
            "The container has no thread to reconnect the bean on {}. Trying again.", config, e);
        pause(LONGEST_PAUSE_MILLIS);
      }
    }
  }

  /** Returns the property that a failure is due to, if it is due to one. */
  private Optional<InvalidPropertyException> propertyAtFault(Exception failure) {
    String property = null;
    if (failure instanceof InvalidSelectorException) {
      property = "messageSelector";
    } else if (failure instanceof InvalidDestinationException) {
      property = config.property();
    } else if (failure instanceof InvalidClientIDException) {
      property = "clientId";
    } else if (failure instanceof JMSSecurityException) {
      property = "userName";
    } else if (failure instanceof JMSException refusal && "IN_USE".equals(refusal.getErrorCode())) {
      property = "subscriptionName";
    }
    return Optional.ofNullable(property).map(name -> PropertyText.refused(name, failure));
  }

  /** Waits, and returns whether to go on. */
  private boolean pause(long millis) {
    try {
      return !stopped.await(millis, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      LOG.warn("The container has interrupted the bean on {}, which stops connecting.", config);
      return false;
    }
  }

  private void close(Connection closing) {
    try {
      closing.close();
    } catch (JMSException e) {
      LOG.warn("The connection of the bean on {} could not be closed.", config, e);
    }
  }
}
