package io.spillway.broker.admin;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.Holder;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueScan;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.queue.ReceiptSource;
import io.spillway.store.body.BodySource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;

/** Shows who has one queue's messages in flight, and those messages. Used for one call. */
final class HeldMessages {
  private static final int MAX_HOLDERS = 50;

  /** A holder, before any of its messages has been read. */
  private record Source(
      String id,
      String name,
      long connectionId,
      long held,
      long prefetched,
      long ageMillis,
      ReceiptSource receipts) {}

  private final MessageQueue queue;
  private final ReadBudget reads;
  private final BodySource bodies;
  private final List<Source> sources = new ArrayList<>();
  private long chars;
  private long bytesRead;

  HeldMessages(
      MessageQueue queue,
      SessionSnapshot sessions,
      List<Clients.Prefetch> prefetches,
      ReadBudget reads,
      BodySource bodies) {
    this.queue = queue;
    this.reads = reads;
    this.bodies = bodies;
    sessions.openWorkIn(queue.id()).forEach(this::add);
    prefetches.forEach(prefetch -> add(prefetch, sessions));
    sources.removeIf(source -> source.held == 0);
    sources.sort(Comparator.comparingLong(Source::ageMillis).reversed());
  }

  private void add(SessionSnapshot.OpenWork work) {
    TransactionInfo info = work.transaction();
    sources.add(
        new Source(
            info.id(),
            work.holder(),
            info.connectionId(),
            work.received(),
            work.prefetched(),
            info.ageMillis(),
            work.receipts()));
  }

  private void add(Clients.Prefetch prefetch, SessionSnapshot sessions) {
    ConnectionInfo connection = sessions.connectionOf(prefetch.sessionId());
    if (connection != null) {
      sources.add(
          new Source(
              Long.toString(prefetch.sessionId()),
              "a consumer on " + Phrases.connection(connection),
              connection.id(),
              prefetch.messages(),
              prefetch.messages(),
              prefetch.ageMillis(),
              prefetch.receipts()));
    }
  }

  List<Holder> list(String holderId, int limit) {
    QueueActions.checkPageSize(limit);
    return sources.stream()
        .filter(source -> holderId.isEmpty() || source.id.equalsIgnoreCase(holderId))
        .limit(MAX_HOLDERS)
        .map(source -> describe(source, limit))
        .toList();
  }

  private Holder describe(Source source, int limit) {
    List<MessageInfo> views = new ArrayList<>();
    for (Receipt receipt : source.receipts.peek(queue, limit)) {
      if (chars <= QueueActions.MAX_PAGE_CHARS && bytesRead <= QueueActions.MAX_PAGE_BYTES) {
        view(receipt, MessageViews::brief, views);
      }
    }
    return new Holder(
        source.id,
        Phrases.capitalized(source.name),
        source.connectionId,
        source.held,
        source.prefetched,
        source.ageMillis,
        List.copyOf(views));
  }

  /** Looks among the messages that {@link #list} can show. */
  MessageInfo find(String position) {
    long key = MessagePositions.parse(position);
    List<MessageInfo> found = new ArrayList<>();
    for (Source source : sources) {
      source.receipts.peek(queue, BrokerAdmin.MAX_PAGE).stream()
          .filter(receipt -> receipt.key() == key)
          .forEach(receipt -> view(receipt, MessageViews::full, found));
      if (!found.isEmpty()) {
        return found.get(0);
      }
    }
    throw Refusal.notFound(
        queue + " has no such message in flight. It may have been acknowledged or given back.");
  }

  private void view(
      Receipt receipt,
      BiFunction<QueueScan.Found, BodySource, MessageInfo> how,
      List<MessageInfo> views) {
    reads.lookAtOne(
        receipt.size(),
        () -> {
          QueueEntry entry = queue.inFlight().peek(receipt);
          if (entry != null) {
            MessageInfo view = how.apply(new QueueScan.Found(entry, 0), bodies);
            views.add(view);
            chars += MessageViews.weight(view);
            bytesRead += entry.message().size();
          }
        });
  }
}
