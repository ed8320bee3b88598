package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.spillway.config.ListenerSettings;
import io.spillway.config.WireProtocol;
import io.spillway.link.HostBroker;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One broker's time behind a listener. The next broker gets new budgets and new protocols, and so a
 * new run id, by which clients know that what was only in memory has gone. Guarded by its monitor.
 */
final class ServedBroker {
  private final HostBroker broker;
  private final ListenerResources resources;
  private final BrokerThreads threads;
  private final Map<WireProtocol, ServedProtocol.Factory> factories;
  private final Map<WireProtocol, ServedProtocol> started = new EnumMap<>(WireProtocol.class);
  private final Set<ServedProtocol.Client> clients = ConcurrentHashMap.newKeySet();
  private boolean withdrawn;

  ServedBroker(
      HostBroker broker,
      ListenerSettings settings,
      BrokerThreads threads,
      Map<WireProtocol, ServedProtocol.Factory> factories) {
    this.broker = broker;
    this.resources = new ListenerResources(settings, broker.settings().sendTimeout());
    this.threads = threads;
    this.factories = factories;
  }

  /** Hands a socket to its protocol. Returns null if the broker has been withdrawn meanwhile. */
  @SuppressWarnings("FutureReturnValueIgnored") // Forgetting a client cannot fail.
  synchronized ServedProtocol.@Nullable Client serve(
      WireProtocol name, Channel channel, ServedProtocol.Arrival arrival) {
    if (withdrawn) {
      return null;
    }
    ServedProtocol.Client client =
        started.computeIfAbsent(name, this::start).serve(channel, arrival);
    clients.add(client);
    client.ended().whenComplete((nothing, thrown) -> clients.remove(client));
    return client;
  }

  private ServedProtocol start(WireProtocol name) {
    return requireNonNull(factories.get(name)).create(broker, resources, threads);
  }

  /** Hangs up on every client. The result completes once the broker holds nothing for any. */
  synchronized CompletableFuture<Void> withdraw() {
    withdrawn = true;
    clients.forEach(ServedProtocol.Client::hangUp);
    return CompletableFuture.allOf(
        clients.stream().map(ServedProtocol.Client::ended).toArray(CompletableFuture<?>[]::new));
  }
}
