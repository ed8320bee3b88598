package io.spillway.broker.transaction;

import io.spillway.admin.Outcome;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueScan;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves an operator's selection to other queues, a batch at a time. A message's remove and its add
 * are in one atomic append, so a crash leaves it in exactly one queue. Unlike a dead letter, it
 * respects its new queue's limits and the disk floor, as a send would. Used by one thread.
 */
public final class MessageMover {
  private final MessageRouter router;
  private final SendWaiter waiter;
  private final Function<EncodedMessage, @Nullable RoutedMessage> route;
  private final SkippedMessages skipped;
  private final Set<MessageQueue> pinned = new HashSet<>();
  private long moved;
  private long dropped;

  private record Move(QueueScan.Claim claim, RoutedMessage send) {}

  private MessageMover(
      MessageRouter router,
      SendWaiter waiter,
      SkippedMessages skipped,
      Function<EncodedMessage, @Nullable RoutedMessage> route) {
    this.router = router;
    this.waiter = waiter;
    this.skipped = skipped;
    this.route = route;
  }

  /** Moves messages, unchanged, to a named queue. */
  public static MessageMover to(String queueName, MessageRouter router, SendWaiter waiter) {
    Address target = Address.queue(queueName);
    return new MessageMover(
        router,
        waiter,
        new SkippedMessages(),
        message -> RoutedMessage.of(message, List.of(router.destinations().queueAt(target))));
  }

  /** Moves the dead letters of a queue to where they failed. */
  public static MessageMover back(
      MessageQueue source, User user, MessageRouter router, SendWaiter waiter) {
    var skipped = new SkippedMessages();
    Destinations destinations = router.destinations();
    return new MessageMover(
        router,
        waiter,
        skipped,
        letter -> {
          RetryTarget target = RetryTarget.of(letter, source, user, destinations);
          if (target instanceof RetryTarget.None none) {
            skipped.add(none.reason());
            return null;
          }
          MessageQueue origin =
              target instanceof RetryTarget.Missing missing
                  ? destinations.queueAt(Address.queue(missing.name()))
                  : ((RetryTarget.Existing) target).queue();
          return RoutedMessage.of(DeadLetters.asOriginallySent(letter), List.of(origin));
        });
  }

  public long moved() {
    return moved;
  }

  /** Returns what it has done so far. */
  public Outcome outcome() {
    return new Outcome(moved, skipped.count(), dropped, skipped.sentences());
  }

  /** Moves what one step of a scan comes to. Whatever happens, it leaves nothing in flight. */
  public void step(QueueScan scan, long limit) {
    List<QueueScan.Claim> claims = scan.claim(limit);
    Set<QueueScan.Claim> gone = Collections.newSetFromMap(new IdentityHashMap<>());
    try {
      for (List<Move> batch : batches(claims)) {
        List<RoutedMessage> sends = batch.stream().map(Move::send).toList();
        sends.forEach(send -> router.awaitDisk(send, false, waiter));
        List<InFlightMessage> sources = batch.stream().map(move -> move.claim().message()).toList();
        CompoundCommit commit = CompoundCommit.reserve(router.storage(), sends, sources, waiter);
        dropped += commit.droppedForRoom();
        commit.submit();
        batch.forEach(move -> gone.add(move.claim()));
        moved += batch.size();
      }
    } finally {
      endStep(scan, claims, gone);
    }
  }

  private void endStep(QueueScan scan, List<QueueScan.Claim> claims, Set<QueueScan.Claim> gone) {
    try {
      scan.giveBack(claims.stream().filter(claim -> !gone.contains(claim)).toList());
      if (!gone.isEmpty()) {
        router.storage().log().barrier().await();
      }
    } finally {
      // Only now are the messages in their targets, where an operator's delete counts them.
      pinned.forEach(router.destinations().deletion()::unpin);
      pinned.clear();
    }
  }

  /** What is sent to a deleted queue is dropped, so each target must last until the step's end. */
  private @Nullable RoutedMessage routeAndPin(EncodedMessage message) {
    RoutedMessage send = route.apply(message);
    while (send != null && !pinned.contains(send.onlyQueue())) {
      if (router.destinations().deletion().pin(send.onlyQueue())) {
        pinned.add(send.onlyQueue());
      } else {
        send = route.apply(message);
      }
    }
    return send;
  }

  /** A message for a queue with a limit goes alone, so that as many go as there is room for. */
  private List<List<Move>> batches(List<QueueScan.Claim> claims) {
    List<List<Move>> batches = new ArrayList<>();
    boolean open = false;
    for (QueueScan.Claim claim : claims) {
      RoutedMessage send = routeAndPin(claim.message().entry().message());
      if (send == null) {
        continue;
      }
      // So does one that is not journalled, or a failure to spill it could undo half a batch.
      boolean alone = send.onlyQueue().quota().hasLimit() || send.journalled().isEmpty();
      if (alone || !open) {
        batches.add(new ArrayList<>());
      }
      batches.get(batches.size() - 1).add(new Move(claim, send));
      open = !alone;
    }
    return batches;
  }
}
