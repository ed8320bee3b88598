package io.spillway.broker;

import io.spillway.broker.admin.Clients;
import java.util.List;
import java.util.Optional;

/** A broker's connections, as its administration sees them. */
final class ConnectedClients implements Clients {
  private final Broker broker;
  private final PrefetchRegistry prefetchers;

  ConnectedClients(Broker broker, PrefetchRegistry prefetchers) {
    this.prefetchers = prefetchers;
    this.broker = broker;
  }

  @Override
  public List<Clients.Connection> connections() {
    return broker.connections().stream().map(BrokerConnection::describe).toList();
  }

  @Override
  public boolean evict(long connectionId) {
    Optional<BrokerConnection> found =
        broker.connections().stream()
            .filter(each -> each.client().connectionId() == connectionId)
            .findAny();
    found.ifPresent(BrokerConnection::evict);
    return found.isPresent();
  }

  @Override
  public void recallPrefetched(long queueId) {
    prefetchers.recall(queueId).join();
  }
}
