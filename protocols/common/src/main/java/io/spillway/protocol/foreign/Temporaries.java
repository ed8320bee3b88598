package io.spillway.protocol.foreign;

import io.spillway.message.Address;
import io.spillway.protocol.StateAccount;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** A client's temporary destinations, which count against its account. Owned by its executor. */
public final class Temporaries {
  private final ClientContext<?> context;
  private final Set<Address> addresses = new HashSet<>();

  public Temporaries(ClientContext<?> context) {
    this.context = context;
  }

  /** Creates one under a name of the broker's. */
  public Address create(Address.Kind kind) {
    return add(() -> context.link().createTemporary(kind));
  }

  /** Creates one under a name of the client's, unless it has done so already. */
  public void create(Address address) {
    if (!addresses.contains(address)) {
      add(
          () -> {
            context.link().createTemporary(address);
            return address;
          });
    }
  }

  private Address add(Supplier<Address> creation) {
    Address address = context.state().open(StateAccount.TEMPORARY_BYTES, creation);
    addresses.add(address);
    return address;
  }

  public void delete(Address address) {
    context.link().deleteTemporary(address);
    if (addresses.remove(address)) {
      context.state().release(StateAccount.TEMPORARY_BYTES);
    }
  }

  public void releaseAccounts() {
    context.state().release((long) addresses.size() * StateAccount.TEMPORARY_BYTES);
    addresses.clear();
  }
}
