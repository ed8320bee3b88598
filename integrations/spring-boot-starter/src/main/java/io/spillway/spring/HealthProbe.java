package io.spillway.spring;

import io.spillway.admin.BrokerAdmin;
import io.spillway.config.Endpoint;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.config.SocketSettings;
import io.spillway.config.Units;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the broker about its health, and answers within {@code connectTimeout} whatever the broker
 * does. Callers share one attempt, so a frozen broker ties up one thread. Safe for several threads.
 */
final class HealthProbe {
  /** Actuator asks its indicators one after the other, and they must not each wait anew. */
  private static final Duration SLOW_ANSWER_REUSE = Duration.ofSeconds(1);

  private final SpillwayConnectionFactory factory;
  private final Duration timeout;
  private final Duration timeoutPerServer;
  private @Nullable Attempt latest; // Guarded by this.

  /**
   * Takes a factory of its own, and changes its settings.
   *
   * @param servers the members of its failover list; none for an embedded broker
   */
  HealthProbe(SpillwayConnectionFactory factory, List<Endpoint> servers, Settings settings) {
    this.factory = factory;
    this.timeout =
        servers.stream()
            .map(server -> SocketSettings.connectTimeoutOf(server.options().with(settings)))
            .max(Comparator.naturalOrder())
            .orElseGet(() -> SocketSettings.connectTimeoutOf(settings));
    // One frozen member of a failover list must leave time to find one that works.
    long millis = Math.max(1, timeout.toMillis() / Math.max(1, servers.size()));
    this.timeoutPerServer = Duration.ofMillis(millis);
    factory.set(Setting.CONNECT_TIMEOUT.key(), millis + "ms");
    factory.set(Setting.MAX_RECONNECT_ATTEMPTS.key(), "0");
    factory.set(Setting.STARTUP_MAX_RECONNECT_ATTEMPTS.key(), "1");
  }

  /** Logs in, and returns why the broker is unhealthy; empty if it is healthy. */
  String problem() throws JMSException {
    Attempt attempt = currentAttempt();
    try {
      long waited = System.nanoTime() - attempt.startNanos;
      return attempt.answer.get(timeout.toNanos() - waited, TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw timedOut(e);
    } catch (ExecutionException e) {
      if (attempt.nanosTaken() >= timeout.toNanos()) {
        throw timedOut(e);
      }
      throw failure(e.getCause() == null ? e.toString() : e.getCause().getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("The health check was interrupted.", e);
    }
  }

  private JMSException timedOut(Exception cause) {
    return failure(
        "The broker did not answer within connectTimeout=%s."
            .formatted(Units.formatDuration(timeout)),
        cause);
  }

  private static JMSException failure(@Nullable String reason, Exception cause) {
    var failure = new JMSException(reason);
    failure.initCause(cause);
    return failure;
  }

  private synchronized Attempt currentAttempt() {
    if (latest == null || latest.isOutOfDate()) {
      latest = new Attempt();
      var thread = new Thread(latest.answer, "spillway-health");
      thread.setDaemon(true);
      thread.start();
    }
    return latest;
  }

  private final class Attempt {
    final long startNanos = System.nanoTime();
    final FutureTask<String> answer = new FutureTask<>(this::ask);
    private volatile long endNanos;

    private String ask() {
      try (BrokerAdmin admin = factory.createAdmin()) {
        return admin.problem();
      } finally {
        endNanos = System.nanoTime();
      }
    }

    /** Call it only once the attempt has ended. */
    long nanosTaken() {
      return endNanos - startNanos;
    }

    boolean isOutOfDate() {
      if (!answer.isDone()) {
        return false;
      }
      boolean wasSlow = nanosTaken() > timeoutPerServer.toNanos() / 2;
      return !wasSlow || System.nanoTime() - endNanos > SLOW_ANSWER_REUSE.toNanos();
    }
  }
}
