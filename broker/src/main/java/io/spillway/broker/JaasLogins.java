package io.spillway.broker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.config.JaasSettings;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import io.spillway.message.Fingerprint;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import javax.security.auth.login.LoginException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks logins through JAAS on threads of its own, within a time limit, and remembers those that
 * succeed. The host with the fewest logins under way goes first. Guarded by its monitor, which is
 * never held while a module runs.
 */
final class JaasLogins {
  private static final Logger LOG = LoggerFactory.getLogger(JaasLogins.class);
  private static final int THREADS = 8;
  private static final int MAX_PENDING = 512;
  private static final int MAX_REMEMBERED = 10_000;
  private static final long WARNING_INTERVAL_NANOS = SECONDS.toNanos(10);

  /** A login that is under way, or has succeeded. */
  @SuppressWarnings("ArrayRecordComponent") // An attempt equals only itself.
  private record Attempt(byte[] digest, long startedNanos, CompletableFuture<Identity> result) {}

  /** A login that waits for a thread, behind those of hosts that had fewer under way. */
  private static final class Turn extends FutureTask<Boolean> {
    static final Comparator<Runnable> ORDER =
        Comparator.comparingInt((Runnable it) -> ((Turn) it).aheadFromHost)
            .thenComparingLong(it -> ((Turn) it).number);

    private final int aheadFromHost;
    private final long number;

    Turn(int aheadFromHost, long number, Callable<Boolean> login) {
      super(login);
      this.aheadFromHost = aheadFromHost;
      this.number = number;
    }
  }

  private final JaasSettings settings;
  private final JaasDomain domain;
  private final ThreadPoolExecutor threads;
  private final String pepper = UUID.randomUUID().toString();

  /** The latest attempt for each name, oldest first. */
  private final Map<String, Attempt> attempts = new LinkedHashMap<>();

  private final Map<String, Integer> pendingByHost = new HashMap<>();
  private int pending;
  private long turns;
  private long answers;

  /** Whether the last attempt to end ran out of time, with no answer to any other meanwhile. */
  private boolean stalled;

  private long lastWarningNanos = System.nanoTime() - WARNING_INTERVAL_NANOS;

  JaasLogins(JaasSettings settings, BrokerSettings broker, ClassLoader loader) {
    this.settings = settings;
    this.domain = new JaasDomain(settings, broker, loader);
    this.threads =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            SECONDS,
            new PriorityBlockingQueue<>(THREADS, Turn.ORDER),
            it -> newThread(it, loader));
    threads.allowCoreThreadTimeOut(true);
  }

  private static Thread newThread(Runnable work, ClassLoader loader) {
    var thread = new Thread(null, work, "spillway-jaas", 0, false);
    thread.setContextClassLoader(loader);
    thread.setDaemon(true);
    return thread;
  }

  CompletableFuture<Identity> check(String user, @Nullable String password, String host) {
    // LDAP takes an empty password for an anonymous bind, which succeeds. C ends a string at a NUL.
    if (password == null
        || password.isEmpty()
        || password.contains("\0")
        || !domain.admitsName(user)) {
      return CompletableFuture.failedFuture(BrokerErrors.wrongLogin());
    }
    return joinOrStart(user, password, host, Fingerprint.of(pepper + password));
  }

  private synchronized CompletableFuture<Identity> joinOrStart(
      String user, String password, String host, byte[] digest) {
    Attempt last = attempts.get(user);
    if (last != null && MessageDigest.isEqual(last.digest, digest) && isCurrent(last)) {
      return last.result;
    }
    // Even if this one is refused below. Otherwise guesses could be tried against the remembered
    // password, unseen by the directory and its lock-out.
    attempts.remove(user);
    // A host may have only as many as there is room left, so there is always some for the next.
    if (stalled ? pending > 0 : pendingByHost.getOrDefault(host, 0) >= MAX_PENDING - pending) {
      return CompletableFuture.failedFuture(unavailable());
    }
    var attempt = new Attempt(digest, System.nanoTime(), start(user, password, host));
    attempts.put(user, attempt);
    if (attempts.size() > MAX_REMEMBERED) {
      attempts.remove(attempts.keySet().iterator().next());
    }
    return attempt.result.whenComplete(
        (identity, failure) -> {
          if (failure != null) {
            forget(user, attempt);
          }
        });
  }

  private synchronized void forget(String user, Attempt attempt) {
    attempts.remove(user, attempt);
  }

  private boolean isCurrent(Attempt attempt) {
    return !attempt.result.isDone()
        || (!attempt.result.isCompletedExceptionally()
            && System.nanoTime() - attempt.startedNanos < settings.cacheTime().toNanos());
  }

  private CompletableFuture<Identity> start(String user, String password, String host) {
    var answer = new CompletableFuture<Identity>();
    int ahead = pendingByHost.getOrDefault(host, 0);
    long answersBefore = answers;
    var task = new Turn(ahead, turns++, () -> logIn(user, password, answer));
    threads.execute(task);
    pendingByHost.put(host, ahead + 1);
    pending++;
    return answer
        .orTimeout(settings.timeout().toNanos(), NANOSECONDS)
        .handle(
            (identity, failure) -> {
              boolean timedOut = failure instanceof TimeoutException;
              ended(host, timedOut, answersBefore);
              if (timedOut) {
                task.cancel(true);
                threads.remove(task);
              }
              if (failure != null) {
                throw refusalFor(user, failure);
              }
              return identity;
            });
  }

  private boolean logIn(String user, String password, CompletableFuture<Identity> answer) {
    try {
      return answer.complete(domain.logIn(user, password));
    } catch (LoginException | RuntimeException | LinkageError e) {
      return answer.completeExceptionally(e);
    }
  }

  /** One host's long line, whose end runs out of time, must not pass for an outage. */
  private synchronized void ended(String host, boolean timedOut, long answersBefore) {
    pendingByHost.computeIfPresent(host, (it, count) -> count == 1 ? null : count - 1);
    pending--;
    answers += timedOut ? 0 : 1;
    stalled = timedOut && answers == answersBefore;
  }

  /** A failover client gives up on a wrong password, and so must not be told that in an outage. */
  private BrokerException refusalFor(String user, Throwable failure) {
    boolean isWrong = failure instanceof LoginException refusal && !JaasDomain.isOutage(refusal);
    // A module's words may hold the user's, and so are quoted too.
    String reason =
        failure instanceof TimeoutException
            ? "no answer within jaasTimeout=" + Units.formatDuration(settings.timeout())
            : Printable.quote(
                failure + (failure.getCause() == null ? "" : ": " + failure.getCause()));
    // A plain LoginException is also how JAAS reports a module that is broken.
    if ((!isWrong || failure.getClass() == LoginException.class) && isTimeToWarn()) {
      LOG.warn("JAAS could not check the login of {}: {}", Printable.quote(user), reason);
    } else {
      LOG.debug("JAAS refused the login of {}: {}", Printable.quote(user), reason);
    }
    return isWrong ? BrokerErrors.wrongLogin() : unavailable();
  }

  private synchronized boolean isTimeToWarn() {
    long now = System.nanoTime();
    if (now - lastWarningNanos < WARNING_INTERVAL_NANOS) {
      return false;
    }
    lastWarningNanos = now;
    return true;
  }

  private static BrokerException unavailable() {
    return BrokerErrors.unavailable(
        "The broker cannot check the password, since its login service is down or busy. Try again shortly.");
  }
}
