package io.spillway.broker;

import io.spillway.broker.admin.Clients;
import io.spillway.broker.queue.MessageQueue;
import java.util.List;

/** A broker's connections, as its administration sees them. */
record ConnectedClients(Broker broker, PrefetchRegistry prefetchers) implements Clients {

  @Override
  public List<Clients.Connection> connections() {
    return broker.connections().stream().map(BrokerConnection::describe).toList();
  }

  @Override
  public boolean evict(long connectionId) {
    for (BrokerConnection connection : broker.connections()) {
      if (connection.client().connectionId() == connectionId) {
        connection.evict();
        return true;
      }
    }
    return false;
  }

  @Override
  public void recallPrefetched(long queueId) {
    prefetchers.recall(queueId).join();
  }

  @Override
  public List<Clients.Prefetch> prefetchesOf(MessageQueue queue) {
    return prefetchers.consumersOf(queue.id()).stream().map(each -> each.describe(queue)).toList();
  }
}
