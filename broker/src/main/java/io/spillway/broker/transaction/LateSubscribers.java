package io.spillway.broker.transaction;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StoreRef;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a send the subscriptions that have begun since it was routed, if its topic retains
 * messages. They have had what was retained before, and would otherwise miss just this.
 */
final class LateSubscribers {
  private LateSubscribers() {}

  /** Returns the retained messages that any of some sends will join; null if none will. */
  static @Nullable RetainedMessages anyRetained(List<RoutedMessage> sends) {
    for (int i = 0; i < sends.size(); i++) {
      RetainedMessages retained = sends.get(i).retained();
      if (retained != null) {
        return retained;
      }
    }
    return null;
  }

  /** Runs a step during which no subscription can begin that gets retained messages. */
  static <T> T whileNoneBegins(RetainedMessages any, Supplier<T> step) {
    Lock gate = any.subscribers().gate();
    gate.lock();
    try {
      return step.get();
    } finally {
      gate.unlock();
    }
  }

  /**
   * Finds what a transaction on disk has sent to a topic, and lacks for subscriptions that are
   * younger than it. The action is given each such message, with its place in the transaction.
   */
  static void findMissing(
      Storage storage,
      long transactionId,
      List<StoreRef> stores,
      RetainedMessages retained,
      ObjLongConsumer<RoutedMessage> action) {
    if (!retained.subscribers().anySince(retained.topic(), transactionId)) {
      return;
    }
    ObjLongConsumer<EncodedMessage> check =
        (message, key) -> {
          List<MessageQueue> missing =
              retained.subscribers().wanting(retained.topic(), message).stream()
                  .filter(queue -> queue.id() > transactionId)
                  .filter(
                      queue ->
                          stores.stream()
                              .noneMatch(
                                  store -> has(storage.store(store), transactionId, queue, key)))
                  .toList();
          if (!missing.isEmpty()) {
            action.accept(RoutedMessage.of(message, missing), MessageKey.sequence(key));
          }
        };
    stores.forEach(
        store -> storage.store(store).forEachAdded(transactionId, retained.queue().id(), check));
  }

  private static boolean has(MessageStore store, long transactionId, MessageQueue queue, long key) {
    return store.transactionRows(transactionId, queue.id(), false, key, 1).stream()
        .anyMatch(row -> row.queueId() == queue.id() && !row.held() && row.entry().key() == key);
  }

  static List<RoutedMessage> addTo(List<RoutedMessage> sends) {
    return sends.stream().map(LateSubscribers::addTo).toList();
  }

  private static RoutedMessage addTo(RoutedMessage send) {
    RetainedMessages retained = send.retained();
    List<MessageQueue> wanting =
        retained == null
            ? List.of()
            : retained.subscribers().wanting(retained.topic(), send.message());
    if (wanting.isEmpty()) {
      return send;
    }
    Set<MessageQueue> missing = new HashSet<>(wanting);
    send.journalled().forEach(missing::remove);
    send.unjournalled().forEach(missing::remove);
    if (missing.isEmpty()) {
      return send;
    }
    List<MessageQueue> all = new ArrayList<>(missing);
    all.addAll(send.journalled());
    all.addAll(send.unjournalled());
    return RoutedMessage.of(send.message(), all);
  }
}
