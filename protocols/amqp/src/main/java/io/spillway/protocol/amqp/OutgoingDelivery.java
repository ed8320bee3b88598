package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.amqp.codec.Errors;
import io.spillway.protocol.amqp.codec.FrameEncoder;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.amqp.message.OutboundMessage;
import io.spillway.protocol.foreign.Wire;
import io.spillway.wire.Protocol;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * One message as a run of transfers. Most go at once, in one frame. One that must wait for the
 * session's window, or for its file, holds its part of the budget for deliveries meanwhile. Owned
 * by the client's executor.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The last stage of each chain takes the failure.
final class OutgoingDelivery {
  private final OutgoingLink link;
  private final Wire<Outbound> wire;
  private final Feed feed;
  private final long messageId;
  private final OutboundMessage message;
  private final int storedBytes;
  private long heldBytes;
  private boolean begun;
  private int deliveryId;
  private boolean reading;
  private boolean closed;

  OutgoingDelivery(
      OutgoingLink link, Feed feed, long messageId, OutboundMessage message, int storedBytes) {
    this.link = link;
    this.wire = link.context.wire();
    this.feed = feed;
    this.messageId = messageId;
    this.message = message;
    this.storedBytes = storedBytes;
  }

  /** Waits for room for a piece of the body, and reads it. If that fails, it holds nothing. */
  CompletableFuture<Void> readFirstPiece() {
    long cost = (long) storedBytes + Protocol.PIECE_BYTES;
    OutboundAccount.Share share = wire.outbound().shareFor(cost);
    heldBytes = cost;
    return share
        .acquire(cost)
        .thenCompose(
            granted -> readPiece().whenComplete((read, e) -> share.release(e == null ? 0 : cost)));
  }

  private CompletableFuture<Void> readPiece() {
    return message.readContent(link.context.link().bodies(), Protocol.PIECE_BYTES);
  }

  /** Adds as many frames as it can to those of the socket, with no flush. */
  void send() {
    while (message.remaining() > 0 && !message.needsContent() && link.session.hasWindow()) {
      sendFrame();
    }
    if (message.remaining() == 0) {
      close();
      feed.finish(messageId);
      link.onDelivered();
    } else if (heldBytes == 0) {
      heldBytes = storedBytes;
      wire.outbound().shareFor(heldBytes).release(-heldBytes);
    } else if (message.needsContent()) {
      reading = true;
      wire.socket().out().whenWritten(this::readNextPiece);
    }
  }

  private void sendFrame() {
    var transfer = new Transfer().setHandle(link.handle);
    if (!begun) {
      deliveryId = feed.begin(messageId);
      begun = true;
      // The link's unsettled deliveries need different tags, and their ids differ.
      transfer.setDeliveryTag(ByteBuffer.allocate(Integer.BYTES).putInt(deliveryId).array());
      transfer.setMessageFormat(0);
    }
    transfer.setDeliveryId(Integer.toUnsignedLong(deliveryId)).setSettled(link.presettles());
    List<ByteBuffer> slices = new ArrayList<>(4);
    int room = link.session.client().maxFrameBytes() - FrameEncoder.TRANSFER_HEAD_BYTES;
    int bytes = message.take(slices, room);
    link.session.transfer(transfer.setMore(message.remaining() > 0), slices, bytes);
  }

  private void readNextPiece() {
    wire.outbound().noteProgress();
    readPiece().whenCompleteAsync((read, thrown) -> afterPiece(thrown), link.context.executor());
  }

  /** Several clients hang on a delivery that is aborted, so a failure ends the link instead. */
  private void afterPiece(@Nullable Throwable thrown) {
    reading = false;
    if (thrown == null) {
      resume();
    } else if (!closed) {
      BrokerException failure = BrokerException.from(thrown);
      try {
        feed.giveUp(messageId, failure);
      } finally {
        link.fail(Errors.of(failure));
      }
    }
  }

  /** Goes on after a wait. */
  void resume() {
    if (closed || reading) {
      return;
    }
    try {
      send();
      wire.socket().out().flush();
      feed.wake();
    } catch (BrokerException e) {
      link.fail(Errors.of(e));
    } catch (RuntimeException | Error e) {
      wire.socket().fail(e);
    }
  }

  void close() {
    closed = true;
    wire.outbound().shareFor(heldBytes).releaseOnceWritten(heldBytes);
    heldBytes = 0;
  }
}
