package io.spillway.protocol.spillway;

import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.Uploader;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.OutboundAccount;
import io.spillway.wire.Frame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One connection's uploads and reads of large bodies. They belong to no session, so none waits for
 * them. Each call only hands its work to an I/O manager. Owned by the connection's event loop.
 */
final class ServedBodies {
  private final ClientSocket socket;
  private final OutboundAccount outbound;
  private final Map<Integer, BodyUpload> uploads = new HashMap<>(0);

  ServedBodies(ClientSocket socket, OutboundAccount outbound) {
    this.socket = socket;
    this.outbound = outbound;
  }

  /** Starts on a request. The result completes once it is answered. */
  CompletableFuture<Void> handle(Frame frame, BodyLink bodies) {
    return switch (frame.op()) {
      case UPLOAD -> open(frame, bodies);
      case UPLOAD_PIECE ->
          uploadOf(frame)
              .write(frame.payload(), 0, frame.payload().length)
              .thenRun(() -> socket.answer(frame, reply -> {}));
      case UPLOAD_FINISH ->
          uploadOf(frame)
              .finish()
              .thenAccept(pointer -> socket.answer(frame, reply -> reply.putPointer(pointer)));
      case READ_BODY -> read(frame, bodies);
      default -> throw frame.unexpected();
    };
  }

  private CompletableFuture<Void> open(Frame frame, BodyLink bodies) {
    int number = frame.readInt();
    Address destination = frame.readAddress();
    if (uploads.containsKey(number)) {
      throw frame.unexpected();
    }
    uploads.put(number, bodies.upload(destination, frame.readFlag()));
    socket.answer(frame, reply -> {});
    return CompletableFuture.completedFuture(null);
  }

  /** Takes memory for large payloads. An upload's must first have room on its volume. */
  CompletableFuture<Void> reserve(Frame frame, InboundAccount inbound) {
    int bytes = frame.readInt();
    if (!frame.readOptionalFlag()) {
      return inbound.reserve(bytes);
    }
    if (bytes <= Protocol.SMALL_PAYLOAD_BYTES || bytes > Uploader.BATCH_BYTES) {
      throw new ProtocolViolationException("it asked for room for pieces of " + bytes + " bytes");
    }
    return uploadOf(frame).reserve(bytes).thenCompose(onDisk -> inbound.reserve(bytes));
  }

  /** Pieces follow their upload without waiting to hear whether it was refused. */
  private BodyUpload uploadOf(Frame frame) {
    BodyUpload upload = uploads.get(frame.readInt());
    if (upload == null) {
      throw new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The upload is not open.");
    }
    return upload;
  }

  void close(Frame frame) {
    BodyUpload upload = uploads.remove(frame.readInt());
    if (upload != null) {
      upload.close();
    }
  }

  private CompletableFuture<Void> read(Frame frame, BodyLink bodies) {
    BodyPointer body = frame.readPointer();
    long position = frame.readLong();
    int count = frame.readInt();
    if (count < 1
        || count > Protocol.PIECE_BYTES
        || position < 0
        || body.length() < count
        || position > body.length() - count) {
      throw new ProtocolViolationException(
          "it asked for %d bytes at %d of a body of %d".formatted(count, position, body.length()));
    }
    OutboundAccount.Share share = outbound.shareFor(count);
    return share
        .acquire(count)
        .thenCompose(
            granted ->
                CompletableFuture.completedFuture(count)
                    .thenCompose(length -> sendPiece(frame, bodies, body, position, length))
                    .whenComplete((sent, failure) -> share.releaseOnceWritten(count)));
  }

  private CompletableFuture<Void> sendPiece(
      Frame request, BodyLink bodies, BodyPointer body, long position, int count) {
    byte[] piece = new byte[count];
    return bodies
        .read(body, position, piece, 0, count)
        .thenRun(() -> socket.answer(request, reply -> reply.payload(piece)));
  }
}
