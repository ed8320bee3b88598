package io.spillway.replication;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.spillway.config.ClusterMember;
import io.spillway.platform.Platform;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.ratis.protocol.RaftPeer;

/**
 * A member as Raft knows it.
 *
 * @param id its name, a dot, and a random number that changes whenever it loses its Raft files. A
 *     member that is known only from the settings has just its name.
 */
record Member(String id, String address) {
  static Member of(ClusterMember configured) {
    return new Member(configured.name(), configured.address());
  }

  static Member of(RaftPeer peer) {
    return new Member(peer.getId().toString(), peer.getAddress());
  }

  static String newId(String name, Platform platform) {
    return "%s.%016x".formatted(name, platform.secrets().getAsLong());
  }

  static String nameIn(String id) {
    int dot = id.indexOf('.');
    return dot < 0 ? id : id.substring(0, dot);
  }

  String name() {
    return nameIn(id);
  }

  boolean hasId() {
    return !id.equals(name());
  }

  RaftPeer toPeer() {
    return RaftPeer.newBuilder().setId(id).setAddress(address).build();
  }

  /** Returns members as {@code cluster.members} has them, which is without their ids. */
  static Set<String> namesAndAddresses(List<Member> members) {
    return members.stream().map(Member::toString).collect(toSet());
  }

  static String describe(List<Member> members) {
    return members.stream().map(Member::toString).sorted().collect(joining(", "));
  }

  static void writeAll(DataOutput out, List<Member> members) throws IOException {
    out.writeInt(members.size());
    for (Member member : members) {
      out.writeUTF(member.id);
      out.writeUTF(member.address);
    }
  }

  static List<Member> readAll(DataInput in) throws IOException {
    return Codec.readList(in, item -> new Member(item.readUTF(), item.readUTF()));
  }

  @Override
  public String toString() {
    return name() + "=" + address;
  }
}
