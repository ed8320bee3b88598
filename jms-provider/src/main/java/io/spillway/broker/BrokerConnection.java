package io.spillway.broker;

import io.spillway.broker.destination.Client;
import io.spillway.broker.transaction.Patience;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The broker's side of one connection. Its sets are guarded by its monitor. */
final class BrokerConnection implements BrokerLink {
  private final Broker broker;
  private final Consumer<BrokerException> onFailure;
  private final Runnable onClose;
  private final Patience patience;
  private final Set<BrokerSession> sessions = new HashSet<>();
  private final Set<Address> temporaries = new HashSet<>();
  private volatile Client client;
  private boolean closed;

  BrokerConnection(Broker broker, Consumer<BrokerException> onFailure, Runnable onClose) {
    this.broker = broker;
    this.onFailure = onFailure;
    this.onClose = onClose;
    this.patience = new Patience(broker.settings.sendTimeout());
    this.client = new Client(broker.nextLinkId(), null);
  }

  Client client() {
    return client;
  }

  @Override
  public synchronized void claimClientId(String clientId) {
    checkOpen();
    if (client.clientId() != null) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE, "This connection has a client id already.");
    }
    broker.claimClientId(clientId);
    client = new Client(client.connectionId(), clientId);
  }

  @Override
  public synchronized SessionLink openSession(SessionLink.Mode mode) {
    checkOpen();
    var session = new BrokerSession(broker, this, mode);
    sessions.add(session);
    return session;
  }

  synchronized void forget(BrokerSession session) {
    sessions.remove(session);
  }

  @Override
  public synchronized Address createTemporary(Address.Kind kind) {
    checkOpen();
    Address address = broker.destinations.createTemporary(kind, client);
    temporaries.add(address);
    return address;
  }

  @Override
  public synchronized void deleteTemporary(Address address) {
    if (temporaries.contains(address)) {
      Failures.run(() -> broker.destinations.deleteTemporary(address));
      temporaries.remove(address);
    }
  }

  @Override
  public void unsubscribe(String subscriptionName) {
    checkOpen();
    Failures.run(() -> broker.destinations.unsubscribe(subscriptionName, client));
  }

  @Override
  public XaLink xa() {
    return broker
        .branches()
        .linkFor(Long.toHexString(broker.storage.journal().storeId()), patience);
  }

  /** Closes the connection from the broker's side, and tells the client. */
  void fail() {
    try {
      close();
    } finally {
      onFailure.accept(Broker.closedError());
    }
  }

  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      patience.abort();
      sessions.forEach(BrokerSession::abortWaits);
      sessions.forEach(session -> steps.add(session::close));
      temporaries.forEach(address -> steps.add(() -> deleteTemporary(address)));
    }
    steps.add(() -> broker.disconnect(this, client.clientId()));
    steps.add(onClose);
    Failures.runAll(steps);
  }

  private synchronized void checkOpen() {
    if (closed) {
      throw new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The connection is closed.");
    }
  }
}
