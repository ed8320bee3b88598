package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.amqp.message.InboundMessage;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.Pending;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns the frames of one delivery into a message. Several are gathered in the heap, at the cost of
 * the client's account. Past {@code bodyFileThreshold}, bytes and text go on to a file as they
 * arrive. A refusal is kept until the last frame has come. Owned by the client's executor.
 */
final class MessageParts {
  private static final int MAX_GATHERED_BYTES = 1 << 20;
  private static final int FRAME_OVERHEAD_BYTES = 128;

  /** A map or a list takes up to so many times its size while it is translated. */
  private static final int TRANSLATION_FACTOR = 8;

  private final ClientContext<Outbound> context;
  private final Set<MessageParts> charged;
  private final @Nullable Address target;
  private final List<InboundFrame> gathered = new ArrayList<>(0);
  private long size;
  private long gatheredHeapBytes;
  private long chargedBytes;
  private boolean mustBeWhole;
  private @Nullable InboundMessage streamed;
  private @Nullable BodyUpload upload;
  private @Nullable Pending<BodyPointer> pointer;
  private @Nullable EncodedMessage message;
  private @Nullable BrokerException refusal;

  MessageParts(ServedClient client, @Nullable Address target) {
    this.context = client.context();
    this.charged = client.chargedParts();
    this.target = target;
  }

  long size() {
    return size;
  }

  /** Takes a frame that is not the last. Its request is held until its bytes are in the file. */
  @SuppressWarnings("FutureReturnValueIgnored") // If a write fails, so does the finish.
  void add(InboundFrame frame, Request request) {
    CompletableFuture<Void> written = null;
    try {
      written = take(frame);
    } catch (BrokerException e) {
      refuse(e);
    }
    if (written == null) {
      request.releaseNow();
    } else {
      written.whenComplete((done, failure) -> request.releaseNow());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // As above.
  void addLast(InboundFrame frame) {
    try {
      if (size == 0 && refusal == null) {
        size = frame.payloadBytes();
        byte[] bytes = frame.bytes();
        message = InboundMessage.translate(bytes, frame.payloadStart(), bytes.length, target);
        return;
      }
      take(frame);
      if (upload != null) {
        pointer = new Pending<>(upload::finish);
      } else if (refusal == null) {
        byte[] whole = join();
        gathered.clear();
        message = InboundMessage.translate(whole, 0, whole.length, target);
      }
    } catch (BrokerException e) {
      refuse(e);
    }
  }

  /** Returns the write that needs the frame's bytes; null if none does. */
  private @Nullable CompletableFuture<Void> take(InboundFrame frame) {
    size += frame.payloadBytes();
    if (refusal != null) {
      return null;
    }
    if (streamed != null) {
      byte[] bytes = frame.bytes();
      return write(streamed, streamed.nextContent(bytes, frame.payloadStart(), bytes.length));
    }
    gathered.add(frame);
    gatheredHeapBytes += frame.bytes().length + FRAME_OVERHEAD_BYTES;
    long threshold = context.host().broker().settings().bodyFileThreshold();
    if (!mustBeWhole && size > Math.min(threshold, MAX_GATHERED_BYTES)) {
      streamed = InboundMessage.ifStreamable(join(), target);
      if (streamed != null) {
        gathered.clear();
        upload = streamed.beginUpload(context.link().bodies());
        return write(streamed, streamed.firstContent());
      }
      mustBeWhole = true;
    }
    if (size > context.host().maxMessageBytes() && mustBeWhole) {
      throw tooLarge("The limit is " + context.host().maxMessageBytes() + " bytes.");
    }
    chargeUpTo(gatheredHeapBytes * (mustBeWhole ? TRANSLATION_FACTOR : 1));
    return null;
  }

  private CompletableFuture<Void> write(InboundMessage from, ByteBuffer content) {
    chargeUpTo(from.heapBytes());
    return requireNonNull(upload)
        .write(content.array(), content.arrayOffset() + content.position(), content.remaining());
  }

  private byte[] join() {
    ByteBuffer whole = ByteBuffer.allocate((int) size);
    gathered.forEach(frame -> whole.put(frame.bytes(), frame.payloadStart(), frame.payloadBytes()));
    return whole.array();
  }

  private void chargeUpTo(long bytes) {
    try {
      if (bytes > chargedBytes) {
        context.state().charge(bytes - chargedBytes);
        chargedBytes = bytes;
        charged.add(this);
      }
    } catch (BrokerException e) {
      throw tooLarge("Its heap has no room for that now.");
    }
  }

  private BrokerException tooLarge(String why) {
    return new BrokerException(
        Reason.NO_ROOM,
        "The broker would have to hold %d bytes or more of this message at once. %s Only a body of bytes or text is streamed to a file."
            .formatted(size, why));
  }

  /** Drops what it has, and all that follows. */
  void refuse(BrokerException cause) {
    refusal = cause;
    close();
  }

  /**
   * Returns the message or throws its refusal. Throws {@link WouldBlock} until its file is written.
   */
  EncodedMessage message() {
    if (refusal != null) {
      throw refusal;
    }
    if (message == null) {
      message = requireNonNull(streamed).withBody(requireNonNull(pointer).get());
    }
    return message;
  }

  void close() {
    gathered.clear();
    streamed = null;
    message = null;
    if (chargedBytes > 0) {
      context.state().release(chargedBytes);
      chargedBytes = 0;
      charged.remove(this);
    }
    if (upload != null) {
      upload.close();
      upload = null;
    }
  }
}
