package io.spillway.replication;

import static java.util.stream.Collectors.toSet;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a node tells the others about itself, a few times a second.
 *
 * @param members those of its Raft configuration and those that it has invited, or before it has
 *     any, those of its settings
 * @param lastAppend the last append that its store has, committed or not
 * @param neededIndex the oldest entry that it asks the others to keep
 */
record NodeReport(
    NodeIdentity identity,
    NodeStatus status,
    List<Member> members,
    long lastAppend,
    long neededIndex,
    Set<Flag> flags,
    Duration electionTimeout) {

  /** The position of a flag in this list is its bit between nodes. */
  enum Flag {
    /** It is blank, and holds a single broker's store. */
    BRINGS_STORE,
    IN_RAFT,
    RAFT_LEADER,
    /** Its store is open, and no damage is known. */
    CAN_BE_COPIED,
    /** Its disk is well above the floor. */
    HAS_ROOM
  }

  boolean is(Flag flag) {
    return flags.contains(flag);
  }

  String name() {
    return status.name();
  }

  String address() {
    return status.address();
  }

  @SuppressWarnings("EnumOrdinal")
  void writeTo(DataOutput out) throws IOException {
    identity.writeTo(out);
    out.writeUTF(status.address());
    out.writeUTF(status.clientUrl());
    out.writeByte(status.role().ordinal());
    out.writeLong(status.term());
    out.writeLong(status.committedIndex());
    out.writeLong(status.appliedIndex());
    out.writeUTF(status.detail());
    Member.writeAll(out, members);
    out.writeLong(lastAppend);
    out.writeLong(neededIndex);
    out.writeInt(flags.stream().mapToInt(flag -> 1 << flag.ordinal()).sum());
    out.writeLong(electionTimeout.toMillis());
  }

  @SuppressWarnings("EnumOrdinal")
  static NodeReport readFrom(DataInput in) throws IOException {
    NodeIdentity identity = NodeIdentity.readFrom(in);
    var status =
        new NodeStatus(
            identity.name(),
            in.readUTF(),
            in.readUTF(),
            NodeStatus.Role.values()[in.readByte()],
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readUTF());
    return new NodeReport(
        identity,
        status,
        Member.readAll(in),
        in.readLong(),
        in.readLong(),
        flagsIn(in.readInt()),
        Duration.ofMillis(in.readLong()));
  }

  @SuppressWarnings("EnumOrdinal")
  private static Set<Flag> flagsIn(int bits) {
    return Stream.of(Flag.values())
        .filter(flag -> (bits >> flag.ordinal() & 1) != 0)
        .collect(toSet());
  }
}
