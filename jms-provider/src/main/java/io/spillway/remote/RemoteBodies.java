package io.spillway.remote;

import io.spillway.config.Units;
import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.Uploader;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Carries large bodies over one socket, in pieces between which other frames pass. Safe for several
 * threads.
 */
final class RemoteBodies implements BodyLink {
  /** Keeps well below the number of calls that the broker lets a connection have under way. */
  private static final int MAX_READS = 128;

  private final ClientTransport transport;
  private final Semaphore reads = new Semaphore(MAX_READS);
  private final AtomicInteger lastUpload = new AtomicInteger();

  RemoteBodies(ClientTransport transport) {
    this.transport = transport;
  }

  @Override
  public int maxInlineBytes() {
    LoginReply broker = transport.loginReply();
    return broker.bodyLimits() != null
        ? BodyLink.super.maxInlineBytes()
        : (int) Math.min(broker.maxMessageSize(), Runtime.getRuntime().maxMemory() / 8);
  }

  private void checkSupported() {
    if (transport.loginReply().bodyLimits() == null) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "The broker at %s is too old to stream a body, so this client can send it no more than %s. Upgrade the broker."
              .formatted(transport, Units.formatSize(maxInlineBytes())));
    }
  }

  @Override
  public BodyUpload upload(Address destination, boolean persistent) {
    checkSupported();
    return new Upload(destination, persistent);
  }

  @Override
  public CompletableFuture<Void> read(
      BodyPointer body, long position, byte[] into, int offset, int length) {
    checkSupported();
    CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
    for (int left = length; left > 0; left -= Protocol.PIECE_BYTES) {
      int done = length - left;
      var target = ByteBuffer.wrap(into, offset + done, Math.min(left, Protocol.PIECE_BYTES));
      all = CompletableFuture.allOf(all, readPiece(body, position + done, target));
    }
    transport.outbound().flush();
    return all;
  }

  private CompletableFuture<?> readPiece(BodyPointer body, long position, ByteBuffer target) {
    var request =
        new FrameWriter(Op.READ_BODY, 0)
            .putPointer(body)
            .putLong(position)
            .putInt(target.remaining());
    if (!reads.tryAcquire()) {
      transport.outbound().flush();
      reads.acquireUninterruptibly();
    }
    try {
      PendingRequest call = transport.expectReply(request);
      call.receivePayloadInto(target);
      transport.outbound().add(request);
      return call.reply().whenComplete((reply, failure) -> reads.release());
    } catch (BrokerException e) {
      reads.release();
      return CompletableFuture.failedFuture(e);
    }
  }

  /** No call waits for the one before it, except that large pieces need room to be reserved. */
  private final class Upload implements BodyUpload {
    private final int number = lastUpload.incrementAndGet();

    /** Completes when all calls so far have been answered, and fails as the first of them did. */
    private CompletableFuture<?> soFar;

    Upload(Address destination, boolean persistent) {
      FrameWriter request = frame(Op.UPLOAD).putAddress(destination).putFlag(persistent);
      soFar = transport.expectReply(request).reply();
      transport.outbound().add(request);
    }

    @Override
    public CompletableFuture<Void> write(byte[] bytes, int offset, int length) {
      try {
        for (int left = length; left > 0; left -= Uploader.BATCH_BYTES) {
          writeBatch(bytes, offset + length - left, Math.min(left, Uploader.BATCH_BYTES));
        }
      } catch (BrokerException e) {
        then(CompletableFuture.failedFuture(e));
      }
      return notSentIfLost(soFar.thenApply(reply -> null));
    }

    private void writeBatch(byte[] bytes, int offset, int length) {
      int tail = length % Protocol.PIECE_BYTES;
      int inLargePieces = tail > Protocol.SMALL_PAYLOAD_BYTES ? length : length - tail;
      if (inLargePieces > 0) {
        transport.call(
            new FrameWriter(Op.RESERVE, 0).putInt(inLargePieces).putFlag(true).putInt(number));
      }
      for (int done = 0; done < length; done += Protocol.PIECE_BYTES) {
        FrameWriter piece = frame(Op.UPLOAD_PIECE);
        then(transport.expectReply(piece).reply());
        transport
            .outbound()
            .writeLarge(piece, bytes, offset + done, Math.min(length - done, Protocol.PIECE_BYTES));
      }
    }

    @Override
    public CompletableFuture<BodyPointer> finish() {
      try {
        var reply = transport.send(frame(Op.UPLOAD_FINISH)).reply();
        return notSentIfLost(soFar.thenCompose(written -> reply).thenApply(Frame::readPointer));
      } catch (BrokerException e) {
        return notSentIfLost(CompletableFuture.failedFuture(e));
      }
    }

    private void then(CompletableFuture<Frame> next) {
      soFar = soFar.thenCompose(done -> next);
    }

    /** Unlike that of other calls, the outcome of an upload is known when its socket is lost. */
    private <T> CompletableFuture<T> notSentIfLost(CompletableFuture<T> step) {
      return step.exceptionallyCompose(
          thrown ->
              CompletableFuture.failedFuture(
                  ClientTransport.isConnectionLoss(BrokerException.from(thrown))
                      ? transport.lost(
                          BrokerException.Reason.UNAVAILABLE, " The message was not sent.")
                      : thrown));
    }

    @Override
    public void close() {
      transport.post(frame(Op.UPLOAD_CLOSE));
    }

    private FrameWriter frame(Op op) {
      return new FrameWriter(op, 0).putInt(number);
    }
  }
}
