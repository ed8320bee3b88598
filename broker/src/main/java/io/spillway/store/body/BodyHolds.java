package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The bodies that are kept although no index may point to them: uploads, sends and commits under
 * way, and spare files. It also settles the race between those and a deletion.
 *
 * <p>A new index entry is only ever made from a hold or from another entry. So a body is garbage if
 * the collector finds it in no index, and between {@link #suspect} and {@link #convict} it has been
 * neither held nor released. Guarded by its monitor, under which no other lock is taken.
 */
final class BodyHolds {
  private final Consumer<UUID> onRelease;
  private final Map<UUID, Holders> held = new HashMap<>();

  /** Each is known to the collector of one folder, since a moved file may be looked for in all. */
  private final Map<UUID, Set<BodyFiles>> suspects = new HashMap<>();

  private static final class Holders {
    int count;
    @Nullable BodyPointer vouchedFor;
    boolean synced;
  }

  BodyHolds(Consumer<UUID> onRelease) {
    this.onRelease = onRelease;
  }

  synchronized void hold(UUID id) {
    held.computeIfAbsent(id, key -> new Holders()).count++;
    suspects.remove(id);
  }

  /** Notes that a body which the caller holds is known to exist, and perhaps to be synced. */
  synchronized void vouchFor(BodyPointer body, boolean synced) {
    Holders holders = held.get(body.id());
    if (holders != null) {
      holders.vouchedFor = body;
      holders.synced |= synced;
    }
  }

  synchronized boolean isVouchedFor(BodyPointer body) {
    Holders holders = held.get(body.id());
    return holders != null && body.equals(holders.vouchedFor);
  }

  synchronized boolean isSynced(UUID id) {
    Holders holders = held.get(id);
    return holders != null && holders.synced;
  }

  void letGo(UUID id) {
    synchronized (this) {
      if (held.computeIfPresent(id, (key, them) -> --them.count == 0 ? null : them) != null) {
        return;
      }
    }
    released(id);
  }

  /** Notes that a body has lost its last hold, or its last entry in one index. */
  void released(UUID id) {
    synchronized (this) {
      suspects.remove(id);
    }
    onRelease.accept(id);
  }

  /** Begins a collector's look at a body, unless it is held. */
  synchronized boolean suspect(UUID id, BodyFiles in) {
    if (held.containsKey(id)) {
      return false;
    }
    suspects.computeIfAbsent(id, key -> new HashSet<>(2)).add(in);
    return true;
  }

  /** Ends that look, and tells whether nothing has happened to the body meanwhile. */
  synchronized boolean convict(UUID id, BodyFiles in) {
    Set<BodyFiles> looking = suspects.get(id);
    boolean untouched = looking != null && looking.remove(in);
    suspects.remove(id, Set.of());
    return untouched;
  }
}
