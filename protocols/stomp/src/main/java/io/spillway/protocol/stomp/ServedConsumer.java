package io.spillway.protocol.stomp;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignConsumer;
import io.spillway.protocol.stomp.message.OutboundMessages;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A subscription that consumes. It is sent messages until as many as its prefetch are not
 * acknowledged. Owned by the client's executor.
 */
final class ServedConsumer extends ForeignConsumer {
  private final ClientContext<?> context;
  private final FrameWriter writer;
  private final AckMode mode;
  private final int prefetch;

  /** Null unless the client acknowledges by {@code message-id}, as it does before STOMP 1.2. */
  private final @Nullable MessageIds messageIds;

  private long lastSentId;
  private boolean waitsForClient;
  private boolean closed;

  ServedConsumer(
      ClientContext<?> context,
      FrameWriter writer,
      HostSession session,
      ConsumerSpec spec,
      AckMode mode,
      int prefetch) {
    super(context, writer, session, spec);
    this.context = context;
    this.writer = writer;
    this.mode = mode;
    this.prefetch = prefetch;
    this.messageIds =
        mode == AckMode.AUTO || writer.writesAckIds() ? null : new MessageIds(context.state());
  }

  @Override
  protected boolean sendNext(LongPredicate admit) {
    waitsForClient = source().unseenCount() >= prefetch;
    if (waitsForClient || !writer.hasStarted()) {
      withdraw();
      return false;
    }
    Assignment next = source().next(true, admit);
    if (next == null || passOverIfTooLarge(next)) {
      return false;
    }
    BrokerException refusal = writer.refusalOf(next.delivery().message());
    if (refusal != null) {
      passOver(next.id(), refusal);
      return false;
    }
    if (messageIds != null) {
      try {
        messageIds.add(OutboundMessages.idOf(next), next.id());
      } catch (BrokerException noRoom) {
        onUnsent(next.id(), noRoom);
      }
    }
    return send(next);
  }

  @Override
  protected void onSent(Assignment assignment) {
    super.onSent(assignment);
    long id = assignment.id();
    lastSentId = id;
    if (mode == AckMode.AUTO) {
      context.dispatcher().afterWrite(this, () -> acceptSent(id));
    }
  }

  private void acceptSent(long lastId) {
    try {
      settle(new Ids(0, lastId), false);
    } catch (BrokerException e) {
      context
          .wire()
          .socket()
          .warn("Messages may come again, since they were not acknowledged for", e);
    }
  }

  @Override
  protected void onUnsent(long id, BrokerException failure) {
    forget(Ids.of(id));
    super.onUnsent(id, failure);
  }

  @Override
  protected void report(BrokerException failure) {
    writer.sendFailure(failure);
  }

  // Acknowledging

  boolean keepsMessageIds() {
    return messageIds != null;
  }

  /** Returns the broker's id for a {@code message-id}, or 0 if no such message awaits an ACK. */
  long idOf(String messageId) {
    return messageIds == null ? 0 : messageIds.find(messageId, this::awaitsAck);
  }

  boolean awaitsAck(long id) {
    return mode != AckMode.AUTO && id > 0 && id <= lastSentId && source().count(Ids.of(id)) > 0;
  }

  /** As in ActiveMQ Classic, a NACK is for one message even where an ACK is for all so far. */
  Settlement settlementOf(long id, boolean rejects) {
    return new Settlement(
        this, mode == AckMode.CLIENT && !rejects ? new Ids(0, id) : Ids.of(id), rejects);
  }

  void settle(Ids ids, boolean rejects) {
    if (closed) {
      return;
    }
    try {
      if (rejects) {
        source().reject(ids, "A STOMP client sent a NACK.");
      } else {
        context.accepted().note(source());
        source().accept(ids);
      }
    } finally {
      forget(ids);
      noteRoom();
    }
  }

  void acceptIn(HostSession transaction, Ids ids) {
    source().accept(ids, transaction);
    noteRoom();
  }

  void afterCommit(Settlement settlement) {
    if (settlement.rejects()) {
      settlement.apply();
    } else {
      forget(settlement.ids());
    }
  }

  private void forget(Ids ids) {
    if (messageIds != null) {
      messageIds.remove(ids);
    }
  }

  private void noteRoom() {
    context.wire().outbound().noteProgress();
    if (waitsForClient) {
      waitsForClient = false;
      wake();
    }
  }

  // Ending

  /**
   * Readies it for a close that the client has asked for. What is on its way still reaches the
   * client before the receipt. Nothing says which messages the application has had, so the rest go
   * back flagged, and use up no attempt.
   */
  void leave() {
    if (mode == AckMode.AUTO) {
      acceptSent(lastSentId);
    }
    source().markMaybeSeen(lastSentId);
  }

  void close() {
    leave();
    context.accepted().flush();
    closed = true;
    source().close();
  }

  void releaseAccounts() {
    closed = true;
    forget(Ids.ALL);
  }
}
