package io.spillway.protocol.foreign;

import io.spillway.link.HostSession;
import org.jspecify.annotations.Nullable;

/** A local transaction, or a connection's part in an XA branch, while work may be added to it. */
public final class Transaction {
  private final HostSession host;
  private final FullDestination full = new FullDestination();

  /** Why it can only roll back: work has failed that its client takes to be part of it. */
  private @Nullable String fault;

  private boolean repeated;
  private boolean acknowledges;

  Transaction(HostSession host) {
    this.host = host;
  }

  public HostSession host() {
    return host;
  }

  public FullDestination full() {
    return full;
  }

  public void doom(String cause) {
    fault = fault != null ? fault : cause;
  }

  public @Nullable String fault() {
    return fault;
  }

  /** Notes that a failover client is replaying work which had arrived whole before. */
  public void markRepeated() {
    repeated = true;
  }

  /** Tells whether work goes to its session. Otherwise it is dropped. */
  public boolean takesWork() {
    return fault == null && !repeated;
  }

  public void noteAcknowledgement() {
    acknowledges = true;
  }

  public boolean acknowledges() {
    return acknowledges;
  }
}
