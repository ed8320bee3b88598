package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNullElse;

import io.spillway.link.AssignedConsumer;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.RemoveInfo;
import org.jspecify.annotations.Nullable;

/**
 * Works out which messages one consumer's acknowledgements mean. Each names a first and a last
 * message, whose ids echo the broker's own, and counts those between. A range that may take in a
 * message which the application has not had is refused. Owned by the client's executor.
 */
final class Acknowledgements {
  private static final int MAX_COPIES = 4096;
  private static final int COPY_BYTES = 96;

  private final Login login;
  private final AssignedConsumer source;

  /** Whether the messages end with their consumer anyway, so that no range can lose one. */
  private final boolean isDisposable;

  /**
   * After a reconnect, a client that is sent a message of its open transaction again drops the new
   * copy, and goes on naming the old. These are the ids of such copies, by their message's hash.
   */
  private final Map<Long, Long> copies = new LinkedHashMap<>();

  Acknowledgements(Login login, AssignedConsumer source, boolean isDisposable) {
    this.isDisposable = isDisposable;
    this.login = login;
    this.source = source;
  }

  /** Tells whether an acknowledgement consumes its messages. */
  static boolean accepts(MessageAck ack) {
    return ack.isStandardAck() || ack.isIndividualAck() || ack.isUnmatchedAck();
  }

  /**
   * Tells whether a failover client has dropped a message because it has had it before, so that the
   * application has not been given it.
   */
  static boolean dropsRepeat(MessageAck ack) {
    return rejectsRepeat(ack) || (ack.isDeliveredAck() && ack.getFirstMessageId() == null);
  }

  /** Only the client's words tell this from a message that has failed. */
  private static boolean rejectsRepeat(MessageAck ack) {
    return ack.isPoisonAck()
        && ack.getPoisonCause() != null
        && String.valueOf(ack.getPoisonCause().getMessage()).contains("Suppressing duplicate");
  }

  void apply(MessageAck ack, @Nullable HostSession transaction) {
    if (ack.isDeliveredAck() || ack.isRedeliveredAck()) {
      noteSeen(ack);
    } else if (accepts(ack)) {
      accept(ack, transaction);
    } else if (ack.isExpiredAck()) {
      resolve(ack, false).forEach(source::expire);
    } else if (isDisposable && rejectsRepeat(ack)) {
      // Or each reconnect would turn a topic's retained messages into dead letters.
      accept(ack, null);
    } else if (ack.isPoisonAck()) {
      reject(ack);
    } else {
      throw ServedClient.unsupported("the acknowledgement type " + ack.getAckType());
    }
  }

  private void noteSeen(MessageAck ack) {
    long last = idOf(ack.getLastMessageId());
    if (source.isCurrent(last)) {
      source.markSeen(last);
      if (ack.isDeliveredAck() && ack.getFirstMessageId() == null) {
        noteCopy(ack.getLastMessageId());
      }
    }
  }

  private void accept(MessageAck ack, @Nullable HostSession transaction) {
    List<Ids> messages = resolve(ack, transaction == null);
    if (transaction == null) {
      messages.forEach(source::accept);
      return;
    }
    if (isStale(ack) && countOf(messages) != ack.getMessageCount()) {
      throw new BrokerException(
          Reason.ROLLED_BACK,
          "It had received messages before a reconnect, which have gone back to their queue.");
    }
    messages.forEach(ids -> source.accept(ids, transaction));
    if (ack.isIndividualAck() && !isStale(ack)) {
      noteCopy(ack.getLastMessageId());
    }
  }

  private void reject(MessageAck ack) {
    List<Ids> messages = resolve(ack, false);
    if (isStale(ack) && countOf(messages) != ack.getMessageCount()) {
      // They have failed along with messages that could never be committed, and are not to blame.
      messages.forEach(ids -> source.release(ids, Seen.MAYBE));
      return;
    }
    Throwable cause = ack.getPoisonCause();
    String text = cause == null ? "The client gave no cause." : String.valueOf(cause.getMessage());
    messages.forEach(ids -> source.reject(ids, text));
  }

  /**
   * Returns the messages that an acknowledgement means.
   *
   * @param exact false if it may also count messages that an earlier transaction has settled
   */
  private List<Ids> resolve(MessageAck ack, boolean exact) {
    if (isStale(ack)) {
      List<Ids> messages = resolveStale(ack);
      return countOf(messages) <= ack.getMessageCount() ? messages : List.of();
    }
    return resolveCurrent(ack, exact);
  }

  private List<Ids> resolveCurrent(MessageAck ack, boolean exact) {
    long last = idOf(ack.getLastMessageId());
    MessageId first = firstOf(ack);
    var range = new Ids(first == null ? 0 : idOf(first), last);
    if (range.first() == last && ack.getMessageCount() <= 1) {
      return List.of(range);
    }
    long count = source.count(range);
    if (count == ack.getMessageCount() || (exact && isDisposable)) {
      return List.of(range);
    }
    // A client that sorts its prefetch by priority consumes in an order that only it knows.
    if (exact && source.count(Ids.ALL) == ack.getMessageCount()) {
      return List.of(Ids.ALL);
    }
    if (range.first() <= last
        && count < ack.getMessageCount()
        && (!exact || first == null || count == 0)) {
      return List.of(range);
    }
    source.markSeen(last); // Or the consumer would stall once these fill its prefetch.
    throw new BrokerException(
        Reason.ILLEGAL_STATE,
        "An acknowledgement of %s messages names a range of %s, so none was acknowledged. They will come again once the consumer closes."
            .formatted(ack.getMessageCount(), count));
  }

  /** The client has its old copies first, and then the messages that are new to it. */
  private List<Ids> resolveStale(MessageAck ack) {
    MessageId first = requireNonNullElse(firstOf(ack), ack.getLastMessageId());
    long last = idOf(ack.getLastMessageId());
    boolean endsInNew = source.isCurrent(last);
    long from = endsInNew ? last + 1 : copies.getOrDefault(hashOf(first), 0L);
    long to = endsInNew ? Long.MAX_VALUE : copies.getOrDefault(hashOf(ack.getLastMessageId()), -1L);
    List<Ids> messages = new ArrayList<>();
    if (endsInNew) {
      messages.add(new Ids(0, last));
    }
    copies.values().stream()
        .filter(id -> id >= from && id <= to)
        .map(Ids::of)
        .forEach(messages::add);
    return messages;
  }

  /** Tells whether it names a message that was sent on an earlier link. */
  private boolean isStale(MessageAck ack) {
    MessageId first = firstOf(ack);
    return !source.isCurrent(idOf(ack.getLastMessageId()))
        || (first != null && !source.isCurrent(idOf(first)));
  }

  /** Returns null if the range begins with the oldest message. */
  private static @Nullable MessageId firstOf(MessageAck ack) {
    boolean single =
        ack.isIndividualAck() || (ack.getFirstMessageId() == null && ack.getMessageCount() == 1);
    return single ? ack.getLastMessageId() : ack.getFirstMessageId();
  }

  private long countOf(List<Ids> messages) {
    return messages.stream().mapToLong(source::count).sum();
  }

  private void noteCopy(MessageId message) {
    if (!login.info().isFailoverReconnect()) {
      return;
    }
    if (copies.size() >= MAX_COPIES) {
      copies.remove(copies.keySet().iterator().next());
      login.state().release(COPY_BYTES);
    }
    if (!copies.containsKey(hashOf(message))) {
      login.state().charge(COPY_BYTES);
    }
    copies.put(hashOf(message), idOf(message));
  }

  private static long hashOf(MessageId message) {
    return ((long) message.getProducerId().toString().hashCode() << Integer.SIZE)
        ^ message.getProducerSequenceId();
  }

  private static long idOf(MessageId message) {
    return message.getBrokerSequenceId();
  }

  /** Notes what the application has or may have had, as {@link ServedConsumer#close} says. */
  void noteLastDelivered(long lastDeliveredId, boolean alone) {
    if (lastDeliveredId == RemoveInfo.LAST_DELIVERED_UNKNOWN) {
      source.markMaybeSeen(Long.MAX_VALUE);
    } else if (source.isCurrent(lastDeliveredId)
        && (alone || source.count(Ids.of(lastDeliveredId)) > 0)) {
      source.markSeen(lastDeliveredId);
    } else {
      source.markMaybeSeen(lastDeliveredId);
    }
  }

  void releaseAccounts() {
    login.state().release((long) copies.size() * COPY_BYTES);
    copies.clear();
  }
}
