package io.spillway.replication;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * A point in the Raft log that lies between two appends. Once the journal is synced that far, the
 * point is all that Raft needs for a snapshot, and the entries before it can go.
 *
 * @param index -1 before the first entry
 * @param lastAppend the number of the last append in the entries up to it
 * @param copied whether the store was copied from another node there, so that the log may be empty
 */
record Snapshot(long term, long index, long lastAppend, List<Member> members, boolean copied) {
  Snapshot asCopied() {
    return new Snapshot(term, index, lastAppend, members, true);
  }

  boolean hasVoter(String id) {
    return members.stream().anyMatch(member -> member.id().equals(id));
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeLong(term);
    out.writeLong(index);
    out.writeLong(lastAppend);
    Member.writeAll(out, members);
    out.writeBoolean(copied);
  }

  static Snapshot readFrom(DataInput in) throws IOException {
    return new Snapshot(
        in.readLong(), in.readLong(), in.readLong(), Member.readAll(in), in.readBoolean());
  }
}
