package io.spillway.protocol.amqp.message;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BodyLink;
import io.spillway.message.BodyPointer;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Envelope;
import io.spillway.protocol.amqp.codec.ValueBuffer;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.jspecify.annotations.Nullable;

/**
 * One message on its way to an AMQP client, which is cut into frames without being copied. A body
 * that lies in a file is given to it a piece at a time. Used by one thread at a time.
 */
public final class OutboundMessage {
  private static final long MAX_TIME_TO_LIVE = 0xffff_fffeL;
  private static final int HEADER_BYTES = 32;

  private final OriginalForm form;
  private final @Nullable BodyPointer pointer;
  private final boolean isJavaText;

  /** What comes before any more of the content. */
  private final Deque<ByteBuffer> literals = new ArrayDeque<>(4);

  private ByteBuffer content = ByteBuffer.allocate(0);
  private long contentSupplied;
  private long remaining;
  private int run;
  private long sectionsBegun;
  private long sectionLeft;

  /**
   * The body of a map or a stream must be here, if the message {@linkplain #needsWholeBody says
   * so}.
   */
  public OutboundMessage(EncodedMessage stored, int deliveryCount) {
    OriginalForm original = originalOf(stored);
    this.form = original != null ? original : OutboundSections.translate(stored);
    this.pointer = stored.bodyPointer();
    this.isJavaText = original == null && stored.bodyType() == BodyType.TEXT;
    ByteBuffer header = headerOf(stored, deliveryCount);
    literals.add(header);
    literals.add(form.head());
    remaining = header.remaining() + form.size();
    if (pointer == null && !form.runs().isEmpty()) {
      supply(ByteBuffer.wrap(stored.bytes(), stored.bodyOffset(), stored.bodyLength()));
    }
  }

  /** Tells whether a message's body lies in a file, and can be translated only whole. */
  public static boolean needsWholeBody(EncodedMessage stored) {
    return stored.hasBodyPointer()
        && (stored.bodyType() == BodyType.MAP || stored.bodyType() == BodyType.STREAM)
        && originalOf(stored) == null;
  }

  private static @Nullable OriginalForm originalOf(EncodedMessage stored) {
    Envelope envelope = stored.envelope();
    OriginalForm form =
        envelope == null ? null : OriginalForm.decode(envelope, stored.fullBodyLength());
    if (form == null || !requireNonNull(envelope).amended()) {
      return form;
    }
    try {
      return form.withHead(OutboundSections.amendedHead(stored, form.head()));
    } catch (ProtocolViolationException notWrittenHere) {
      return null;
    }
  }

  private static ByteBuffer headerOf(EncodedMessage stored, int deliveryCount) {
    var header = new Header().setDurable(stored.persistent()).setPriority((byte) stored.priority());
    if (stored.expiration() > 0) {
      long left = stored.expiration() - System.currentTimeMillis();
      if (left <= MAX_TIME_TO_LIVE) {
        header.setTimeToLive(Math.max(1, left));
      }
    }
    if (deliveryCount > 1) {
      header.setDeliveryCount(deliveryCount - 1);
    }
    return new ValueBuffer(HEADER_BYTES).write(header).bytes();
  }

  /** Returns how many bytes have yet to be taken. */
  public long remaining() {
    return remaining;
  }

  /** Adds up to so many of the next bytes to a list, and returns how many. */
  public int take(List<ByteBuffer> slices, int maxBytes) {
    int taken = 0;
    while (taken < maxBytes && remaining > 0 && !needsContent()) {
      ByteBuffer literal = literals.peek();
      if (literal == null && sectionLeft == 0) {
        beginSection();
        continue;
      }
      ByteBuffer from = literal != null ? literal : content;
      int length = Math.min(maxBytes - taken, from.remaining());
      length = literal != null ? length : (int) Math.min(length, sectionLeft);
      slices.add(from.slice(from.position(), length));
      from.position(from.position() + length);
      if (literal == null) {
        sectionLeft -= length;
      } else if (!literal.hasRemaining()) {
        literals.remove();
      }
      taken += length;
      remaining -= length;
    }
    return taken;
  }

  private void beginSection() {
    if (run == form.runs().size()) {
      literals.add(form.tail());
      return;
    }
    OriginalForm.Run current = form.runs().get(run);
    literals.add(current.prefix().duplicate());
    sectionLeft = current.contentBytes();
    if (++sectionsBegun == current.count()) {
      sectionsBegun = 0;
      run++;
    }
  }

  /** Tells whether nothing more can be taken until a piece of the body has been read. */
  public boolean needsContent() {
    return literals.isEmpty() && sectionLeft > 0 && !content.hasRemaining();
  }

  /** Reads up to so many more bytes of the body. Nothing else may be called until that is done. */
  public CompletableFuture<Void> readContent(BodyLink bodies, int maxBytes) {
    BodyPointer body = requireNonNull(pointer);
    if (form.runs().isEmpty()) {
      return CompletableFuture.completedFuture(null); // The envelope has the body too.
    }
    byte[] piece = new byte[(int) Math.min(maxBytes, body.length() - contentSupplied)];
    return bodies
        .read(body, contentSupplied, piece, 0, piece.length)
        .thenRun(() -> supply(ByteBuffer.wrap(piece)));
  }

  private void supply(ByteBuffer piece) {
    content = isJavaText ? Utf8.ofStored(piece) : piece;
    contentSupplied += content.remaining();
  }
}
