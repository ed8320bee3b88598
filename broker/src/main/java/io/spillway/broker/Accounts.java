package io.spillway.broker;

import io.spillway.config.BrokerSettings;
import io.spillway.config.PasswordHash;
import io.spillway.link.BrokerException;
import io.spillway.message.Fingerprint;
import io.spillway.message.Text;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks passwords. Safe for several threads. */
public final class Accounts {
  private static final int MAX_WAITING = 512;
  private static final long MAX_WAIT_SECONDS = 10;
  private static final int DOORS = 64;

  private final BrokerSettings settings;

  /**
   * Logins from one place go one at a time. Or a guesser could take a slow answer for a no, hang
   * up, and guess again at the speed of the quick digests.
   */
  private final List<Semaphore> doors =
      Stream.generate(() -> new Semaphore(1, true)).limit(DOORS).toList();

  /** One slow hash at a time, so that guessing cannot take every processor. */
  private final Semaphore hashing = new Semaphore(1, true);

  /** Quick digests of proven passwords, since some frameworks log in for every send. */
  private final Map<String, byte[]> proven = new ConcurrentHashMap<>();

  private final String pepper = Long.toHexString(ThreadLocalRandom.current().nextLong());

  Accounts(BrokerSettings settings) {
    this.settings = settings;
  }

  /** Checks a login from this JVM. */
  public @Nullable String authenticate(@Nullable String user, @Nullable String password) {
    return authenticate(user, password, "");
  }

  /**
   * Returns the user who has logged in, or null for an anonymous client that is let in.
   *
   * @param origin where the login came from, as HOST:PORT
   */
  public @Nullable String authenticate(
      @Nullable String user, @Nullable String password, String origin) {
    if (user == null || user.isEmpty() || settings.users().isEmpty()) {
      if (settings.allowAnonymous()) {
        return null;
      }
      throw new BrokerException(
          BrokerException.Reason.SECURITY,
          "This broker needs a user name and password (allowAnonymous=false).");
    }
    if (password == null || !isRight(user, password, origin)) {
      throw new BrokerException(
          BrokerException.Reason.SECURITY, "The user name or password is wrong.");
    }
    return user;
  }

  private boolean isRight(String user, String password, String origin) {
    String expected = settings.users().get(user);
    // An unknown user takes as long as a known one, so that the time gives away no names.
    String stored = expected != null ? expected : settings.users().values().iterator().next();
    PasswordHash hash = PasswordHash.parse(stored);
    if (hash == null) {
      return MessageDigest.isEqual(Text.encode(password), Text.encode(stored)) && expected != null;
    }
    byte[] digest = Fingerprint.of(pepper + password);
    BooleanSupplier quickly = () -> MessageDigest.isEqual(digest, proven.get(user));
    BooleanSupplier slowly =
        () -> quickly.getAsBoolean() || (hash.matches(password) && expected != null);
    return inTurn(
        doors.get(Math.floorMod(hostOf(origin).hashCode(), DOORS)),
        () -> {
          boolean right = quickly.getAsBoolean() || inTurn(hashing, slowly);
          if (right) {
            proven.put(user, digest);
          }
          return right;
        });
  }

  private static String hostOf(String origin) {
    return origin.substring(0, origin.lastIndexOf(':') + 1);
  }

  private static boolean inTurn(Semaphore turn, BooleanSupplier check) {
    awaitTurn(turn);
    try {
      return check.getAsBoolean();
    } finally {
      turn.release();
    }
  }

  private static void awaitTurn(Semaphore turn) {
    try {
      if (turn.getQueueLength() >= MAX_WAITING
          || !turn.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw new BrokerException(
            BrokerException.Reason.UNAVAILABLE,
            "The broker is busy checking other passwords. Try again shortly.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BrokerException(
          BrokerException.Reason.INTERRUPTED, "The thread was interrupted while it logged in.", e);
    }
  }
}
