package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.queue.Browser;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Fingerprint;
import io.spillway.message.MessageBuilder;
import io.spillway.store.MessageStore;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the latest duplicate ids, so that a message which is sent again is dropped. Each id is
 * kept as a marker in a hidden queue, committed with its message, so the two share one fate across
 * a crash. Guarded by its monitor, which comes before any queue's.
 */
public final class DuplicateIds {
  private static final long RETRY_MILLIS = 1;

  private final MessageQueue markers;
  private final int window;
  private final Set<String> seen = new LinkedHashSet<>();
  private final Map<String, Claims> undecided = new HashMap<>();
  private boolean loaded;

  /** The ids that one send or transaction has used, which count only if it commits. */
  static final class Claims {
    private final Set<String> fingerprints = new LinkedHashSet<>();

    boolean isEmpty() {
      return fingerprints.isEmpty();
    }
  }

  public DuplicateIds(MessageQueue markers, int window) {
    this.markers = markers;
    this.window = window;
  }

  /** Returns the marker to send along with a message, or null if the message is a duplicate. */
  @Nullable Routed claim(
      Claims claims, Address destination, EncodedMessage message, Patience patience) {
    String fingerprint = fingerprint(destination, requireNonNull(message.duplicateId()));
    var isNew = new AtomicBoolean();
    // Until the first sender's outcome is known, neither dropping nor keeping this one is safe.
    patience.until(
        () ->
            tryClaim(claims, fingerprint, isNew)
                ? null
                : "Another transaction is sending a message with the same duplicate id",
        RETRY_MILLIS);
    if (!isNew.get()) {
      return null;
    }
    EncodedMessage marker =
        new MessageBuilder(Address.queue("-"))
            .persistent(message.persistent())
            .type(fingerprint)
            .build();
    return Routed.of(marker, List.of(markers));
  }

  private synchronized boolean tryClaim(Claims claims, String fingerprint, AtomicBoolean isNew) {
    load();
    Claims other = undecided.get(fingerprint);
    if (other != null || seen.contains(fingerprint)) {
      return other == null || other.equals(claims);
    }
    undecided.put(fingerprint, claims);
    claims.fingerprints.add(fingerprint);
    if (claims.fingerprints.size() > window) {
      undecided.remove(removeOldest(claims.fingerprints));
    }
    isNew.set(true);
    return true;
  }

  /** Claims again the ids of a branch that was prepared before a restart. */
  void restore(Claims claims, MessageStore store, long transactionId) {
    store.forEachAdded(
        transactionId,
        markers.id(),
        marker -> tryClaim(claims, requireNonNull(marker.type()), new AtomicBoolean()));
  }

  /** Ends some claims. Call it after the commit has been submitted, or has failed. */
  void decide(Claims claims, boolean committed) {
    if (!claims.isEmpty()) {
      decideNow(claims, committed);
    }
  }

  private synchronized void decideNow(Claims claims, boolean committed) {
    for (String fingerprint : claims.fingerprints) {
      undecided.remove(fingerprint);
      if (committed) {
        remember(fingerprint);
      }
    }
    claims.fingerprints.clear();
  }

  /** Drops some of the markers that have left the window. */
  public void trim() {
    long excess = markers.statistics().depth() - window;
    while (excess > 0 && markers.room().dropOldest()) {
      excess--;
    }
  }

  private void load() {
    if (!loaded) {
      var browser = new Browser(null);
      for (List<Delivery> page = markers.browse(browser);
          !page.isEmpty();
          page = markers.browse(browser)) {
        page.forEach(marker -> remember(requireNonNull(marker.message().type())));
      }
      loaded = true;
    }
  }

  private void remember(String fingerprint) {
    if (seen.add(fingerprint) && seen.size() > window) {
      removeOldest(seen);
    }
  }

  private static String removeOldest(Set<String> fingerprints) {
    String oldest = fingerprints.iterator().next();
    fingerprints.remove(oldest);
    return oldest;
  }

  private static String fingerprint(Address destination, String duplicateId) {
    String name = destination.name();
    return Fingerprint.hexOf(destination.kind() + " " + name.length() + " " + name + duplicateId);
  }
}
