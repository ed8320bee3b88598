package io.spillway.store.command;

import io.spillway.journal.JournalRecord;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds a message to one or more queues. Its body is stored once for all of them.
 *
 * @param key its priority and sequence; in a transaction, its priority and place there
 * @param transactionId {@link #NO_TRANSACTION}, or the one whose commit will make it visible
 * @param rest empty, unless a long record was read in pieces. Then {@code message} has only the
 *     first bytes, which hold its fixed header, and these follow them.
 */
public record AddMessageCommand(
    long key,
    long transactionId,
    List<Target> targets,
    EncodedMessage message,
    List<ByteBuffer> rest)
    implements Command {
  public static final long NO_TRANSACTION = 0;

  /** The most queues that one message can go to. */
  public static final int MAX_TARGETS = (1 << 18) - 1;

  static final byte TYPE = 1;
  private static final byte INLINE_BODY = 0;
  private static final byte BODY_POINTER = 1;
  private static final int FIXED_BYTES = 1 + 2 * Long.BYTES + Integer.BYTES + 1;

  public AddMessageCommand(
      long key, long transactionId, List<Target> targets, EncodedMessage message) {
    this(key, transactionId, targets, message, List.of());
  }

  /** Returns the size of a command for so many queues and a message of this size. */
  public static int sizeOf(int targets, int messageSize) {
    return FIXED_BYTES + targets * Target.BYTES + messageSize;
  }

  @Override
  public int size() {
    return sizeOf(targets.size(), messageSize());
  }

  public int messageSize() {
    int size = message.size();
    for (int i = 0; i < rest.size(); i++) {
      size += rest.get(i).remaining();
    }
    return size;
  }

  /** Returns the pointer that ends the message, which long properties can push into any piece. */
  public @Nullable BodyPointer bodyPointer() {
    if (rest.isEmpty() || !message.hasBodyPointer()) {
      return message.bodyPointer();
    }
    byte[] pointer = new byte[BodyPointer.BYTES];
    int missing = pointer.length;
    for (int i = rest.size() - 1; missing > 0; i--) {
      ByteBuffer piece = i >= 0 ? rest.get(i) : ByteBuffer.wrap(message.bytes());
      int count = Math.min(missing, piece.remaining());
      missing -= count;
      piece.get(piece.limit() - count, pointer, missing, count);
    }
    return BodyPointer.read(ByteBuffer.wrap(pointer));
  }

  public EncodedMessage wholeMessage() {
    if (rest.isEmpty()) {
      return message;
    }
    ByteBuffer whole = ByteBuffer.allocate(messageSize()).put(message.bytes());
    rest.forEach(piece -> whole.put(piece.duplicate()));
    return EncodedMessage.wrap(whole.array());
  }

  @Override
  public List<ByteBuffer> tail() {
    return isLong() ? List.of(ByteBuffer.wrap(message.bytes())) : rest;
  }

  private boolean isLong() {
    return message.size() > JournalRecord.PIECE_BYTES;
  }

  @Override
  public void writeHeadTo(ByteBuffer out) {
    writeHeadAs(TYPE, out);
  }

  @Override
  public void writeTo(ByteBuffer out) {
    writeAs(TYPE, out);
  }

  void writeAs(byte type, ByteBuffer out) {
    writeHeadAs(type, out);
    tail().forEach(piece -> out.put(piece.duplicate()));
  }

  void writeHeadAs(byte type, ByteBuffer out) {
    out.put(type).putLong(key).putLong(transactionId).putInt(targets.size());
    for (Target target : targets) {
      out.putLong(target.queueId()).putInt(target.deliveries());
      out.putLong(Target.pack(target.notBefore(), target.heldBy()));
    }
    out.put(bodyFormOf(message));
    if (!isLong()) {
      out.put(message.bytes());
    }
  }

  /** Tells whether a record's first piece is that of a message, and reaches well into it. */
  static boolean startsIn(ByteBuffer piece) {
    byte type = piece.get(0);
    long targetBytes = (long) piece.getInt(1 + 2 * Long.BYTES) * Target.BYTES;
    return (type == TYPE || type == CopyMessageCommand.TYPE) && targetBytes < piece.limit() / 2;
  }

  static AddMessageCommand read(ByteBuffer in, List<ByteBuffer> rest) {
    long key = in.getLong();
    long transactionId = in.getLong();
    int count = in.getInt();
    if (count < 1 || count > Math.min(MAX_TARGETS, in.remaining() / Target.BYTES)) {
      throw new IllegalArgumentException("A message claims to be in " + count + " queues");
    }
    List<Target> targets = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      long queueId = in.getLong();
      int deliveries = in.getInt();
      long word = in.getLong();
      targets.add(
          new Target(queueId, deliveries, Target.unpackNotBefore(word), Target.unpackHeldBy(word)));
    }
    byte form = in.get();
    byte[] bytes = new byte[in.remaining()];
    in.get(bytes);
    EncodedMessage message = EncodedMessage.wrap(bytes);
    if (form != bodyFormOf(message)) {
      throw new IllegalArgumentException(
          "A message's body is not of the form that its record says");
    }
    return new AddMessageCommand(key, transactionId, targets, message, rest);
  }

  private static byte bodyFormOf(EncodedMessage message) {
    return message.hasBodyPointer() ? BODY_POINTER : INLINE_BODY;
  }

  @Override
  public void accept(CommandVisitor visitor, long location) {
    visitor.add(this, location);
  }
}
