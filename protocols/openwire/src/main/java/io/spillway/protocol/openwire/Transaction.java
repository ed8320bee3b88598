package io.spillway.protocol.openwire;

import io.spillway.link.HostSession;
import org.jspecify.annotations.Nullable;

/** A local transaction, or a connection's part in an XA branch, while work may be added to it. */
final class Transaction {
  final HostSession host;
  final FullDestination full = new FullDestination();

  /** Why it can only roll back: work has failed that its client takes to be part of it. */
  private @Nullable String fault;

  private boolean repeated;
  private boolean acknowledges;

  Transaction(HostSession host) {
    this.host = host;
  }

  void doom(String cause) {
    fault = fault != null ? fault : cause;
  }

  @Nullable String fault() {
    return fault;
  }

  /** Notes that a failover client is replaying work which had arrived whole before. */
  void markRepeated() {
    repeated = true;
  }

  /** Tells whether work goes to its session. Otherwise it is dropped. */
  boolean takesWork() {
    return fault == null && !repeated;
  }

  void noteAcknowledgement() {
    acknowledges = true;
  }

  boolean acknowledges() {
    return acknowledges;
  }
}
