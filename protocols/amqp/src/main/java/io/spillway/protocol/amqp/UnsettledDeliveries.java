package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HeapAccount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Numbers one session's deliveries, and knows which message each unsettled one is. A client may
 * leave any number unsettled, so they are kept in blocks, at about 14 bytes each, which count
 * against its account. Owned by the client's executor.
 *
 * @param <C> the consumers that the deliveries come from
 */
final class UnsettledDeliveries<C> {
  private static final int BLOCK_SIZE = 64;
  private static final int BLOCK_BYTES = 900;

  /**
   * One unsettled delivery.
   *
   * @param number its delivery id, before that is cut to 32 bits
   * @param messageId the broker's id for its assignment
   */
  record Entry<C>(long number, C consumer, long messageId) {}

  private final class Block {
    final List<@Nullable C> consumers = new ArrayList<>(Collections.nCopies(BLOCK_SIZE, null));
    final long[] messageIds = new long[BLOCK_SIZE];
    int count;
  }

  private final HeapAccount account;
  private final TreeMap<Long, Block> blocks = new TreeMap<>();
  private long next;

  UnsettledDeliveries(HeapAccount account) {
    this.account = account;
  }

  /** Returns the id of a delivery whose outcome does not matter. */
  int skip() {
    return (int) next++;
  }

  /** Returns the id of a new delivery. */
  int add(C consumer, long messageId) {
    Block block = blocks.computeIfAbsent(next / BLOCK_SIZE, absent -> newBlock());
    block.consumers.set(slotOf(next), consumer);
    block.messageIds[slotOf(next)] = messageId;
    block.count++;
    return skip();
  }

  private Block newBlock() {
    try {
      account.charge(BLOCK_BYTES);
      return new Block();
    } catch (BrokerException e) {
      throw new BrokerException(
          Reason.NO_ROOM, "The client has left too many messages unsettled. " + e.getMessage(), e);
    }
  }

  private static int slotOf(long number) {
    return (int) (number % BLOCK_SIZE);
  }

  /** Visits the deliveries in a range of ids, which may wrap around. The action may remove any. */
  void forEach(int firstId, int lastId, Consumer<Entry<C>> action) {
    long first = next + (firstId - (int) next);
    long last = first + Integer.toUnsignedLong(lastId - firstId);
    long number = Math.max(0, first);
    while (number <= last) {
      Map.Entry<Long, Block> found = blocks.ceilingEntry(number / BLOCK_SIZE);
      if (found == null) {
        return;
      }
      long blockStart = found.getKey() * BLOCK_SIZE;
      long blockLast = Math.min(last, blockStart + BLOCK_SIZE - 1);
      for (number = Math.max(number, blockStart); number <= blockLast; number++) {
        C consumer = found.getValue().consumers.get(slotOf(number));
        if (consumer != null) {
          action.accept(new Entry<>(number, consumer, found.getValue().messageIds[slotOf(number)]));
        }
      }
    }
  }

  boolean contains(long number) {
    Block block = blocks.get(number / BLOCK_SIZE);
    return block != null && block.consumers.get(slotOf(number)) != null;
  }

  /** Forgets a delivery, and tells whether it was unsettled. */
  boolean remove(long number) {
    Block block = blocks.get(number / BLOCK_SIZE);
    if (block == null || block.consumers.get(slotOf(number)) == null) {
      return false;
    }
    block.consumers.set(slotOf(number), null);
    if (--block.count == 0) {
      blocks.remove(number / BLOCK_SIZE);
      account.release(BLOCK_BYTES);
    }
    return true;
  }

  void removeIf(Predicate<C> isGone) {
    new TreeMap<>(blocks)
        .forEach(
            (index, block) -> {
              for (int slot = 0; slot < BLOCK_SIZE; slot++) {
                C consumer = block.consumers.get(slot);
                if (consumer != null && isGone.test(consumer)) {
                  remove(index * BLOCK_SIZE + slot);
                }
              }
            });
  }
}
