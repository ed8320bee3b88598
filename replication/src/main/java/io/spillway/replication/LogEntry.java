package io.spillway.replication;

import io.spillway.store.command.Command;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * What a leader puts in one entry of the Raft log: some whole appends, or part of a long one. An
 * entry with no appends only proves that the leader still has its majority.
 *
 * @param term that of the broker which made it. If Raft logs it in another, it counts for nothing.
 * @param lastAppend the number of the last append that has ended by the end of this entry
 * @param appends how many end in this entry
 * @param continues whether the next entry has more of the same append
 */
record LogEntry(long term, long lastAppend, int appends, boolean continues, ByteBuffer payload) {
  /** Ratis deposes a leader whose entry exceeds its buffer, and long entries delay heartbeats. */
  static final int MAX_PAYLOAD_BYTES = 1 << 20;

  private static final byte VERSION = 1;
  private static final int HEADER_BYTES = 2 + 2 * Long.BYTES + Integer.BYTES;
  private static final long MASK_STEP = 0x9E37_79B9_7F4A_7C15L;

  /** Returns how many bytes of payload an append takes. */
  static int sizeOf(List<Command> append) {
    int size = Integer.BYTES;
    for (Command command : append) {
      size = Math.addExact(size, Integer.BYTES + command.size());
    }
    return size;
  }

  /**
   * Packs the appends that follow a number. Only one that is alone may be too long for an entry.
   */
  static List<LogEntry> pack(long term, long previousAppend, List<List<Command>> appends) {
    ByteBuffer all = ByteBuffer.allocate(appends.stream().mapToInt(LogEntry::sizeOf).sum());
    for (List<Command> append : appends) {
      all.putInt(append.size());
      append.forEach(command -> command.writeTo(all.putInt(command.size())));
    }
    List<LogEntry> entries = new ArrayList<>();
    int start = 0;
    for (; all.capacity() - start > MAX_PAYLOAD_BYTES; start += MAX_PAYLOAD_BYTES) {
      entries.add(new LogEntry(term, previousAppend, 0, true, all.slice(start, MAX_PAYLOAD_BYTES)));
    }
    ByteBuffer rest = all.slice(start, all.capacity() - start);
    entries.add(new LogEntry(term, previousAppend + appends.size(), appends.size(), false, rest));
    return entries;
  }

  /** Reads the next append from the payloads of one or more entries. */
  static List<Command> readAppend(ByteBuffer in) {
    List<Command> commands = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      int size = in.getInt();
      commands.add(Command.read(in.slice(in.position(), size)));
      in.position(in.position() + size);
    }
    return commands;
  }

  ByteString encode() {
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + payload.remaining());
    out.put(VERSION)
        .putLong(term)
        .putLong(lastAppend)
        .putInt(appends)
        .put((byte) (continues ? 1 : 0));
    mask(out.put(payload.duplicate()));
    return UnsafeByteOperations.unsafeWrap(out.array());
  }

  /** Reads an entry. The leader has no use for the payload of its own, and so saves a copy. */
  static LogEntry decode(ByteString bytes, boolean withPayload) {
    if (bytes.byteAt(0) != VERSION) {
      throw new ClusterException(
          "The leader runs a later release, whose log this one cannot read. Upgrade this node.");
    }
    ByteBuffer in =
        ByteBuffer.wrap((withPayload ? bytes : bytes.substring(0, HEADER_BYTES)).toByteArray());
    mask(in);
    in.position(1);
    return new LogEntry(in.getLong(), in.getLong(), in.getInt(), in.get() != 0, in.slice());
  }

  /**
   * Hides or restores a message's runs of zeros, which {@link RaftSegment} would take for a tear.
   */
  private static void mask(ByteBuffer entry) {
    long mask = 0;
    for (int at = HEADER_BYTES; at + Long.BYTES <= entry.capacity(); at += Long.BYTES) {
      mask += MASK_STEP;
      entry.putLong(at, entry.getLong(at) ^ mask);
    }
  }
}
