package io.spillway.remote;

import io.spillway.config.Endpoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one factory's connections try the servers of a failover list. In a cluster
 * they begin with the last leader, unless it has been lost: then it comes last, since a machine
 * that has died takes all of {@code connectTimeout} to give up on. Guarded by its monitor.
 */
final class EndpointOrder {
  private final List<Endpoint> endpoints;
  private final boolean randomize;
  private @Nullable Endpoint leader;
  private boolean leaderIsLost;

  EndpointOrder(List<Endpoint> endpoints, boolean randomize) {
    this.endpoints = endpoints;
    this.randomize = randomize;
  }

  synchronized Deque<Endpoint> nextRound() {
    List<Endpoint> order = new ArrayList<>(endpoints);
    if (randomize) {
      Collections.shuffle(order);
    }
    if (leader != null && order.remove(leader)) {
      order.add(leaderIsLost ? order.size() : 0, leader);
    }
    return new ArrayDeque<>(order);
  }

  synchronized void noteLeader(Endpoint endpoint) {
    leader = endpoint;
    leaderIsLost = false;
  }

  synchronized void noteLoss(Endpoint endpoint) {
    leaderIsLost |= endpoint.equals(leader);
  }

  /** Moves the server that a follower has named to the front of what is left of a round. */
  static void tryNext(Deque<Endpoint> round, @Nullable Endpoint named) {
    for (Endpoint listed : List.copyOf(round)) {
      if (named != null && listed.isAt(named)) {
        round.remove(listed);
        round.addFirst(listed);
      }
    }
  }

  @Override
  public String toString() {
    return endpoints.toString();
  }
}
