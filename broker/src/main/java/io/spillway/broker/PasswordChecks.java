package io.spillway.broker;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.config.PasswordHash;
import io.spillway.message.Fingerprint;
import io.spillway.message.Text;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares passwords with those in the settings. Safe for several threads. */
final class PasswordChecks {
  private static final int MAX_WAITING = 512;
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int HOST_QUEUES = 64;

  private final List<LoginQueue> byHost =
      Stream.generate(LoginQueue::new).limit(HOST_QUEUES).toList();

  /** At most one thread computes slow hashes, so that guessing cannot take every processor. */
  private final Executor hasher =
      new ThreadPoolExecutor(
          0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), PasswordChecks::newHashingThread);

  /** For each slow hash, a quick digest of its password: some frameworks log in for every send. */
  private final Map<String, byte[]> proven = new ConcurrentHashMap<>();

  private final String pepper = Long.toHexString(ThreadLocalRandom.current().nextLong());

  private static Thread newHashingThread(Runnable work) {
    var thread = new Thread(null, work, "spillway-login", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Returns the password or hash of the user's that a password matches, or fails. */
  CompletableFuture<String> match(
      BrokerSettings settings, String user, @Nullable String password, String host) {
    if (password == null) {
      return CompletableFuture.failedFuture(BrokerErrors.wrongLogin());
    }
    List<String> own = settings.passwordsOf(user);
    // An unknown user takes as long as a known one, so that the time gives away no names.
    List<String> tried = own.isEmpty() ? List.of(settings.users().values().iterator().next()) : own;
    byte[] digest = Fingerprint.of(pepper + password);
    Supplier<Optional<String>> quick =
        () -> own.stream().filter(stored -> isKnownToMatch(stored, password, digest)).findFirst();
    Supplier<Optional<String>> slow =
        () -> quick.get().or(() -> prove(tried, password, digest).filter(own::contains));
    CompletableFuture<Optional<String>> found =
        tried.stream().allMatch(stored -> PasswordHash.parse(stored) == null)
            ? CompletableFuture.completedFuture(quick.get())
            : byHost.get(Math.floorMod(host.hashCode(), HOST_QUEUES)).add(() -> first(quick, slow));
    return found.thenApply(stored -> stored.orElseThrow(BrokerErrors::wrongLogin));
  }

  private CompletableFuture<Optional<String>> first(
      Supplier<Optional<String>> quick, Supplier<Optional<String>> slow) {
    Optional<String> known = quick.get();
    return known.isPresent()
        ? CompletableFuture.completedFuture(known)
        : CompletableFuture.supplyAsync(slow, hasher);
  }

  private boolean isKnownToMatch(String stored, String password, byte[] digest) {
    return PasswordHash.parse(stored) == null
        ? MessageDigest.isEqual(Text.encode(password), Text.encode(stored))
        : MessageDigest.isEqual(digest, proven.get(stored));
  }

  private Optional<String> prove(List<String> candidates, String password, byte[] digest) {
    for (String stored : candidates) {
      PasswordHash hash = PasswordHash.parse(stored);
      if (hash != null && hash.matches(password)) {
        proven.put(stored, digest);
        return Optional.of(stored);
      }
    }
    return Optional.empty();
  }

  void forgetAllBut(BrokerSettings settings) {
    proven
        .keySet()
        .retainAll(
            settings.users().keySet().stream()
                .flatMap(user -> settings.passwordsOf(user).stream())
                .collect(Collectors.toSet()));
  }

  /**
   * Checks one host's logins one at a time. Otherwise a guesser could take a slow answer for a no,
   * hang up, and guess again at the speed of the quick digests.
   */
  private static final class LoginQueue {
    private final AtomicInteger waiting = new AtomicInteger();
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    synchronized <T> CompletableFuture<T> add(Supplier<CompletableFuture<T>> check) {
      if (waiting.get() >= MAX_WAITING) {
        return busy();
      }
      waiting.incrementAndGet();
      long arrivedNanos = System.nanoTime();
      CompletableFuture<T> result =
          last.thenCompose(
              turn -> System.nanoTime() - arrivedNanos > MAX_WAIT_NANOS ? busy() : check.get());
      last = result.handle((right, failure) -> waiting.decrementAndGet());
      return result;
    }

    private static <T> CompletableFuture<T> busy() {
      return CompletableFuture.failedFuture(
          BrokerErrors.unavailable(
              "The broker is busy checking other passwords. Try again shortly."));
    }
  }
}
