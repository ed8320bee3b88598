package io.spillway.protocol.spillway;

import io.spillway.link.HostLink;
import io.spillway.message.Address;
import io.spillway.message.Fingerprint;
import io.spillway.protocol.StateAccount;
import io.spillway.wire.Frame;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** One connection's temporary destinations, each charged to its account. Guarded by its monitor. */
final class ServedTemporaries {
  private final StateAccount state;
  private final Set<Address> addresses = new HashSet<>();

  ServedTemporaries(StateAccount state) {
    this.state = state;
  }

  /** The name comes from the client's token and its own count, so a reconnection gets the same. */
  synchronized Address create(Frame request, UUID token, HostLink link) {
    Address.Kind kind = request.readChoice(Address.Kind.class);
    Address address = Address.temporary(kind, Fingerprint.hexOf(token + " " + request.readLong()));
    return state.open(
        StateAccount.TEMPORARY_BYTES,
        () -> {
          link.createTemporary(address);
          addresses.add(address);
          return address;
        });
  }

  synchronized void delete(Address address, HostLink link) {
    link.deleteTemporary(address);
    if (addresses.remove(address)) {
      state.release(StateAccount.TEMPORARY_BYTES);
    }
  }

  /** Releases the charges of those that are left when the connection has closed. */
  synchronized void releaseAll() {
    state.release((long) addresses.size() * StateAccount.TEMPORARY_BYTES);
    addresses.clear();
  }
}
