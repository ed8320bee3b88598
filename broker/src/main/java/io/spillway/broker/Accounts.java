package io.spillway.broker;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.config.JaasSettings;
import io.spillway.config.PasswordHash;
import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import io.spillway.message.Fingerprint;
import io.spillway.message.Text;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks passwords: those in the settings itself, and any others through JAAS. Safe for several
 * threads.
 */
public final class Accounts {
  private static final int MAX_WAITING = 512;
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int HOST_QUEUES = 64;

  private final BrokerSettings settings;
  private final @Nullable JaasLogins jaas;
  private final List<LoginQueue> byHost =
      Stream.generate(LoginQueue::new).limit(HOST_QUEUES).toList();

  /** At most one thread computes slow hashes, so that guessing cannot take every processor. */
  private final Executor hasher =
      new ThreadPoolExecutor(
          0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Accounts::newHashingThread);

  /** Quick digests of proven passwords, since some frameworks log in for every send. */
  private final Map<String, byte[]> proven = new ConcurrentHashMap<>();

  private final String pepper = Long.toHexString(ThreadLocalRandom.current().nextLong());

  public Accounts(BrokerSettings settings) {
    this.settings = settings;
    JaasSettings wanted = settings.jaas();
    this.jaas = wanted == null ? null : new JaasLogins(wanted, settings);
  }

  private static Thread newHashingThread(Runnable work) {
    var thread = new Thread(null, work, "spillway-login", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Checks a login from this JVM. */
  public @Nullable Identity authenticate(@Nullable String user, @Nullable String password) {
    return authenticate(user, password, "");
  }

  /** Waits for {@link #check}, and returns the user, or null for an anonymous client. */
  public @Nullable Identity authenticate(
      @Nullable String user, @Nullable String password, String clientAddress) {
    try {
      return check(user, password, clientAddress).get().orElse(null);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BrokerException(
          BrokerException.Reason.INTERRUPTED, "The thread was interrupted while it logged in.", e);
    }
  }

  /** As {@link io.spillway.link.HostBroker#authenticate}. */
  CompletableFuture<Optional<Identity>> check(
      @Nullable String user, @Nullable String password, String clientAddress) {
    if (user == null || user.isEmpty() || !settings.checksPasswords()) {
      String refusal = "This broker needs a user name and password (allowAnonymous=false).";
      return settings.allowAnonymous()
          ? CompletableFuture.completedFuture(Optional.empty())
          : CompletableFuture.failedFuture(BrokerErrors.security(refusal));
    }
    if (jaas != null && !settings.users().containsKey(user)) {
      return jaas.check(user, password).thenApply(Optional::of);
    }
    CompletableFuture<Boolean> verdict =
        password == null
            ? CompletableFuture.completedFuture(false)
            : isRight(user, password, clientAddress);
    return verdict.thenApply(
        right -> {
          if (!right) {
            throw BrokerErrors.wrongLogin();
          }
          return Optional.of(Identity.named(user));
        });
  }

  private CompletableFuture<Boolean> isRight(String user, String password, String clientAddress) {
    String expected = settings.users().get(user);
    // An unknown user takes as long as a known one, so that the time gives away no names.
    String stored = expected != null ? expected : settings.users().values().iterator().next();
    PasswordHash hash = PasswordHash.parse(stored);
    if (hash == null) {
      return CompletableFuture.completedFuture(
          MessageDigest.isEqual(Text.encode(password), Text.encode(stored)) && expected != null);
    }
    byte[] digest = Fingerprint.of(pepper + password);
    Supplier<Boolean> slowCheck =
        () -> {
          if (!isProven(user, digest) && hash.matches(password) && expected != null) {
            proven.put(user, digest);
          }
          return isProven(user, digest);
        };
    String host = clientAddress.substring(0, clientAddress.lastIndexOf(':') + 1);
    LoginQueue logins = byHost.get(Math.floorMod(host.hashCode(), HOST_QUEUES));
    return logins.add(
        () ->
            isProven(user, digest)
                ? CompletableFuture.completedFuture(true)
                : CompletableFuture.supplyAsync(slowCheck, hasher));
  }

  private boolean isProven(String user, byte[] digest) {
    return MessageDigest.isEqual(digest, proven.get(user));
  }

  /**
   * Checks one host's logins one at a time. Otherwise a guesser could take a slow answer for a no,
   * hang up, and guess again at the speed of the quick digests.
   */
  private static final class LoginQueue {
    private final AtomicInteger waiting = new AtomicInteger();
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    synchronized CompletableFuture<Boolean> add(Supplier<CompletableFuture<Boolean>> check) {
      if (waiting.get() >= MAX_WAITING) {
        return busy();
      }
      waiting.incrementAndGet();
      long arrivedNanos = System.nanoTime();
      CompletableFuture<Boolean> result =
          last.thenCompose(
              turn -> System.nanoTime() - arrivedNanos > MAX_WAIT_NANOS ? busy() : check.get());
      last = result.handle((right, failure) -> waiting.decrementAndGet());
      return result;
    }

    private static CompletableFuture<Boolean> busy() {
      return CompletableFuture.failedFuture(
          BrokerErrors.unavailable(
              "The broker is busy checking other passwords. Try again shortly."));
    }
  }
}
