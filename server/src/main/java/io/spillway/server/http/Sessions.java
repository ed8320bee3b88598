package io.spillway.server.http;

import io.spillway.link.Identity;
import io.spillway.message.Fingerprint;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The console's logins, each known by a secret token. Guarded by its monitor. */
final class Sessions {
  static final int MAX_SESSIONS = 1000;

  /** So that one user cannot push out the others. */
  static final int MAX_PER_USER = 20;

  /** However busy its user is, unless the timeout itself is longer. */
  static final Duration MAX_AGE = Duration.ofHours(12);

  private static final int TOKEN_BYTES = 32;

  private record Session(Identity user, long openedNanos, long usedNanos) {}

  private final Duration timeout;
  private final LongSupplier nanoTime;
  private final SecureRandom random = new SecureRandom();

  /** The longest unused comes first. The key is a digest, so a look-up's time reveals no token. */
  private final Map<String, Session> byDigest = new LinkedHashMap<>();

  Sessions(Duration timeout, LongSupplier nanoTime) {
    this.timeout = timeout;
    this.nanoTime = nanoTime;
  }

  Duration timeout() {
    return timeout;
  }

  /** Returns the new session's token. At a limit, the one that was unused longest ends. */
  synchronized String open(Identity user) {
    byDigest.values().removeIf(this::hasExpired);
    List<String> own =
        byDigest.entrySet().stream()
            .filter(each -> Identity.isSameUser(each.getValue().user, user))
            .map(Map.Entry::getKey)
            .toList();
    if (own.size() >= MAX_PER_USER) {
      byDigest.remove(own.get(0));
    } else if (byDigest.size() >= MAX_SESSIONS) {
      byDigest.remove(byDigest.keySet().iterator().next());
    }
    byte[] secret = new byte[TOKEN_BYTES];
    random.nextBytes(secret);
    String token = Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
    long now = nanoTime.getAsLong();
    byDigest.put(Fingerprint.hexOf(token), new Session(user, now, now));
    return token;
  }

  /** Returns null if the session has ended. Asking does not count as using it. */
  synchronized @Nullable Identity userOf(String token) {
    Session session = byDigest.get(Fingerprint.hexOf(token));
    return session == null || hasExpired(session) ? null : session.user;
  }

  /** Starts the timeout afresh, unless it has run out. */
  synchronized void renew(String token) {
    String digest = Fingerprint.hexOf(token);
    Session session = byDigest.remove(digest);
    if (session != null && !hasExpired(session)) {
      byDigest.put(digest, new Session(session.user, session.openedNanos, nanoTime.getAsLong()));
    }
  }

  /** Ends a session, and returns its user; null if it had ended already. */
  synchronized @Nullable Identity close(String token) {
    Session session = byDigest.remove(Fingerprint.hexOf(token));
    return session == null || hasExpired(session) ? null : session.user;
  }

  private boolean hasExpired(Session session) {
    long now = nanoTime.getAsLong();
    Duration age = Duration.ofNanos(now - session.openedNanos);
    return Duration.ofNanos(now - session.usedNanos).compareTo(timeout) >= 0
        || (age.compareTo(MAX_AGE) >= 0 && age.compareTo(timeout) >= 0);
  }
}
