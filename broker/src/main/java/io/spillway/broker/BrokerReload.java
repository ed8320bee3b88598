package io.spillway.broker;

import io.spillway.admin.ReloadReport;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.BrokerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts new settings in force in a broker, and closes the connections that they do not allow. */
record BrokerReload(Broker broker, Accounts accounts, Destinations destinations) {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerReload.class);
  private static final int THREADS = 16;
  private static final int MAX_NAMED = 20;

  ReloadReport apply(BrokerSettings next) {
    accounts.reload(next); // The only step that can refuse.
    // Before the next step, in which wildcard consumers leave the queues that they may not read.
    Map<Long, String> forbidden = destinations.attachments().findForbidden();
    List<MessageQueue> behind = destinations.reload(next);
    List<String> needsRestart =
        behind.isEmpty()
            ? List.of()
            : List.of(
                "exclusive, ackTimeout or lastValueKey of %d queue(s) in use, such as: %s"
                    .formatted(behind.size(), behind.get(0)));
    return new ReloadReport(List.of(), needsRestart, evictAll(forbidden));
  }

  /**
   * Closes whole connections, since not every protocol can end one consumer or take back what it
   * has prefetched. Returns once they have ended, with lines for the operator.
   *
   * @param forbidden by connection id, a queue that one of its consumers may no longer read
   */
  private List<String> evictAll(Map<Long, String> forbidden) {
    List<String> closed = new ArrayList<>();
    List<String> outdated = new ArrayList<>();
    List<CompletableFuture<Void>> closing = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS, BrokerReload::newThread);
    for (BrokerConnection connection : broker.connections()) {
      User user = connection.client().user();
      long id = connection.client().connectionId();
      if (user.isRevoked() || forbidden.containsKey(id)) {
        String reason =
            user.isRevoked()
                ? user + " may no longer log in."
                : user + " may no longer consume from this: " + forbidden.get(id) + ".";
        accounts
            .audit()
            .record(user.actor(), "evict", Long.toString(id), Audit.Result.DONE, reason);
        closed.add("Closed connection " + id + ". " + reason);
        closing.add(CompletableFuture.runAsync(() -> evict(connection), threads));
      } else if (!accounts.isCurrent(user.identity())) {
        outdated.add("%s keeps connection %d, opened with a former password.".formatted(user, id));
      }
    }
    threads.shutdown();
    closing.forEach(CompletableFuture::join);
    List<String> lines = new ArrayList<>(firstOf(closed));
    lines.addAll(firstOf(outdated));
    return lines;
  }

  private static void evict(BrokerConnection connection) {
    try {
      connection.evict();
    } catch (RuntimeException e) {
      LOG.warn("Connection {} was not closed in order", connection.client().connectionId(), e);
    }
  }

  private static Thread newThread(Runnable work) {
    var thread = new Thread(null, work, "spillway-evict", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  private static List<String> firstOf(List<String> lines) {
    if (lines.size() <= MAX_NAMED) {
      return lines;
    }
    List<String> first = new ArrayList<>(lines.subList(0, MAX_NAMED));
    first.add("The same goes for " + (lines.size() - MAX_NAMED) + " more.");
    return first;
  }
}
