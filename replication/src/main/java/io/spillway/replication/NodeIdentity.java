package io.spillway.replication;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/**
 * Who a node is, and how far it has come in joining.
 *
 * @param id as in {@link Member}
 * @param journalId changes whenever its journal is replaced. Each node reclaims on its own, so the
 *     segments of two journals must never be mixed.
 * @param settingsMembers the last {@code cluster.members} that it was started with
 */
record NodeIdentity(
    String id,
    Stage stage,
    UUID clusterId,
    long storeId,
    long journalId,
    List<Member> settingsMembers) {
  static final UUID NO_CLUSTER = new UUID(0, 0);

  /** The position of a stage in this list is its number on disk. */
  enum Stage {
    /** It has been initialised, and belongs to no cluster yet. */
    BLANK,
    /** It is the only voter of a new cluster, and serves nobody until the others have joined. */
    FOUNDING,
    /** It has no Raft files that can be trusted, and needs a copy of the store. */
    COPYING,
    /** It has a copy, and waits for the leader to give its id a vote. */
    READY,
    VOTER
  }

  static NodeIdentity blank(String id, List<Member> settingsMembers) {
    return new NodeIdentity(id, Stage.BLANK, NO_CLUSTER, 0, 0, settingsMembers);
  }

  String name() {
    return Member.nameIn(id);
  }

  NodeIdentity at(Stage next) {
    return new NodeIdentity(id, next, clusterId, storeId, journalId, settingsMembers);
  }

  NodeIdentity in(UUID cluster, long store) {
    return new NodeIdentity(id, stage, cluster, store, journalId, settingsMembers);
  }

  NodeIdentity withId(String newId) {
    return new NodeIdentity(newId, stage, clusterId, storeId, journalId, settingsMembers);
  }

  NodeIdentity withJournal(long newJournalId) {
    return new NodeIdentity(id, stage, clusterId, storeId, newJournalId, settingsMembers);
  }

  NodeIdentity withSettingsMembers(List<Member> members) {
    return new NodeIdentity(id, stage, clusterId, storeId, journalId, members);
  }

  @SuppressWarnings("EnumOrdinal")
  void writeTo(DataOutput out) throws IOException {
    out.writeUTF(id);
    out.writeByte(stage.ordinal());
    Codec.writeId(out, clusterId);
    out.writeLong(storeId);
    out.writeLong(journalId);
    Member.writeAll(out, settingsMembers);
  }

  @SuppressWarnings("EnumOrdinal")
  static NodeIdentity readFrom(DataInput in) throws IOException {
    return new NodeIdentity(
        in.readUTF(),
        Stage.values()[in.readByte()],
        Codec.readId(in),
        in.readLong(),
        in.readLong(),
        Member.readAll(in));
  }
}
