package io.spillway.client;

import io.spillway.client.message.StoredBody;
import io.spillway.config.Units;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import jakarta.jms.JMSException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The body of a delivery that holds only a pointer. It is read from the broker whole or in pieces,
 * a few of which are asked for ahead. Guarded by its monitor, since its session may load it while
 * another thread reads it.
 */
final class LargeBody implements StoredBody {
  private static final int PIECE_BYTES = 256 << 10;

  /** Enough to keep the disk busy, and few enough for small messages to get past on the socket. */
  private static final int PIECES_AHEAD = 4;

  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Piece(long position, byte[] bytes, CompletableFuture<Void> arrival) {}

  private final BodyLink link;
  private final Delivery delivery;
  private final BodyPointer pointer;
  private final Consumer<LargeBody> onRead;
  private final Deque<Piece> ahead = new ArrayDeque<>(PIECES_AHEAD);

  /**
   * The first pieces of a body that fits the heap. They let it be read again, or sent on, after its
   * acknowledgement. The reference is soft, so reading in pieces still needs only constant memory.
   */
  private final SoftReference<List<byte[]>> earlier = new SoftReference<>(new ArrayList<>());

  private @Nullable EncodedMessage loaded;
  private volatile boolean read;
  private volatile boolean returned;

  /**
   * Reads nothing yet.
   *
   * @param onRead is told when the broker's copy is no longer needed, maybe more than once
   */
  LargeBody(BodyLink link, Delivery delivery, Consumer<LargeBody> onRead) {
    this.link = link;
    this.delivery = delivery;
    this.pointer = Objects.requireNonNull(delivery.message().bodyPointer());
    this.onRead = onRead;
    if (!fitsTheHeap()) {
      earlier.clear();
    }
  }

  /** Tells whether a body is read before the application gets its message, as a small one is. */
  static boolean isReadAtOnce(EncodedMessage message) {
    return message.fullSize() <= Math.min(HEAP_BYTES / 8, MAX_ARRAY_BYTES);
  }

  /** Returns a delivery's message with its body inline. */
  static EncodedMessage readWhole(BodyLink link, Delivery delivery) {
    return new LargeBody(link, delivery, body -> {}).whole();
  }

  Delivery delivery() {
    return delivery;
  }

  @Override
  public long length() {
    return pointer.length();
  }

  @Override
  public synchronized ByteBuffer read(long position) throws JMSException {
    if (loaded != null) {
      int from = loaded.bodyOffset() + (int) position;
      return ByteBuffer.wrap(loaded.bytes(), from, loaded.size() - from);
    }
    return JmsErrors.get(() -> ByteBuffer.wrap(pieceAt(position)));
  }

  private byte[] pieceAt(long position) {
    checkNotReturned();
    byte[] known = earlierPiece(position);
    if (known != null) {
      return known;
    }
    if (!ahead.isEmpty() && ahead.getFirst().position() != position) {
      ahead.clear();
    }
    long next = position + (long) ahead.size() * PIECE_BYTES;
    for (; ahead.size() < PIECES_AHEAD && next < length(); next += PIECE_BYTES) {
      byte[] bytes = new byte[pieceLength(next)];
      ahead.add(new Piece(next, bytes, link.read(pointer, next, bytes, 0, bytes.length)));
    }
    Piece piece = ahead.remove();
    await(piece.arrival());
    List<byte[]> pieces = earlier.get();
    if (pieces != null && position == (long) pieces.size() * PIECE_BYTES) {
      pieces.add(piece.bytes());
    }
    return piece.bytes();
  }

  private byte @Nullable [] earlierPiece(long position) {
    List<byte[]> pieces = earlier.get();
    long index = position / PIECE_BYTES;
    return pieces != null && index < pieces.size() ? pieces.get((int) index) : null;
  }

  private int pieceLength(long position) {
    return (int) Math.min(PIECE_BYTES, length() - position);
  }

  @Override
  public EncodedMessage load() throws JMSException {
    EncodedMessage message = JmsErrors.get(this::whole);
    markRead();
    return message;
  }

  private synchronized EncodedMessage whole() {
    if (loaded == null) {
      checkNotReturned();
      ahead.clear();
      byte[] bytes = allocate();
      int offset = delivery.message().bodyOffset();
      Deque<CompletableFuture<Void>> reads = new ArrayDeque<>(PIECES_AHEAD);
      for (long at = 0; at < length(); at += PIECE_BYTES) {
        byte[] known = earlierPiece(at);
        if (known != null) {
          System.arraycopy(known, 0, bytes, offset + (int) at, known.length);
          continue;
        }
        if (reads.size() == PIECES_AHEAD) {
          await(reads.remove());
        }
        reads.add(link.read(pointer, at, bytes, offset + (int) at, pieceLength(at)));
      }
      reads.forEach(LargeBody::await);
      loaded = parse(bytes);
      earlier.clear();
    }
    return loaded;
  }

  private byte[] allocate() {
    if (delivery.message().fullSize() > Math.min(HEAP_BYTES, MAX_ARRAY_BYTES)) {
      throw tooLarge(null);
    }
    try {
      return delivery.message().copyOfHead((int) length());
    } catch (OutOfMemoryError e) {
      throw tooLarge(e);
    }
  }

  private BrokerException tooLarge(@Nullable Throwable cause) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "A body of %d bytes cannot be held whole in this heap of %s. A BytesMessage can be read in pieces, with readBytes or JMS_AMQ_SaveStream."
            .formatted(length(), Units.formatSize(HEAP_BYTES >> 20 << 20)),
        cause);
  }

  private static EncodedMessage parse(byte[] bytes) {
    try {
      return EncodedMessage.parse(bytes);
    } catch (MalformedMessageException e) {
      throw new BrokerException(
          BrokerException.Reason.BODY_DAMAGED, String.valueOf(e.getMessage()), e);
    }
  }

  private static void await(CompletableFuture<Void> arrival) {
    try {
      arrival.join();
    } catch (CompletionException e) {
      throw BrokerException.from(e);
    }
  }

  boolean isRead() {
    return read;
  }

  @Override
  public void markRead() {
    read = true;
    onRead.accept(this);
  }

  /**
   * Loads an unread body if it fits the heap, because the broker may be about to drop its copy.
   * Tells whether the application has now had the body, or can still have it.
   */
  boolean keep() throws JMSException {
    if (!read && fitsTheHeap()) {
      load();
    }
    return read;
  }

  private boolean fitsTheHeap() {
    return delivery.message().fullSize() <= Math.min(HEAP_BYTES / 3, MAX_ARRAY_BYTES);
  }

  /** Makes later reads fail, since reading could no longer stop the message from coming again. */
  void markReturned() {
    returned = true;
  }

  private void checkNotReturned() {
    if (returned) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The message has gone back to its queue, because its body of %d bytes is too large for this heap and was not read to its end. Read it before its listener returns or its consumer closes."
              .formatted(length()));
    }
  }
}
