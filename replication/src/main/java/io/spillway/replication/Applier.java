package io.spillway.replication;

import io.spillway.message.BodyPointer;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the committed entries in order. On a follower it gives their appends to the store,
 * and skips those that the store has. On the leader, whose store has them all, it only keeps count.
 * Used by one thread at a time.
 */
final class Applier {
  private final @Nullable MessageStore follower;
  private final Consumer<BodyPointer> onBody;
  private final List<ByteBuffer> parts = new ArrayList<>();
  private List<Member> members;
  private boolean membersChanging;
  private long lastAppend;
  private volatile long term;
  private volatile long index;
  private volatile Snapshot reached;

  /**
   * Begins after a snapshot.
   *
   * @param follower null on the leader
   * @param onBody hears of each body that the store has come to point to
   */
  Applier(Snapshot from, @Nullable MessageStore follower, Consumer<BodyPointer> onBody) {
    this.follower = follower;
    this.onBody = onBody;
    this.members = from.members();
    this.lastAppend = from.lastAppend();
    this.term = from.term();
    this.index = from.index();
    this.reached = from;
  }

  static void forEachBody(List<Command> append, Consumer<BodyPointer> action) {
    for (Command command : append) {
      BodyPointer body = command instanceof AddMessageCommand add ? add.bodyPointer() : null;
      if (body != null) {
        action.accept(body);
      }
    }
  }

  /** Returns the term of the last entry that was applied. */
  long term() {
    return term;
  }

  long index() {
    return index;
  }

  /** Returns the last point at which neither an append nor a change of members was half done. */
  Snapshot reached() {
    return reached;
  }

  void apply(LogEntryProto entry) {
    if (entry.getTerm() != term) {
      parts.clear(); // Its leader was deposed before it had proposed the rest.
    }
    if (entry.hasConfigurationEntry()) {
      RaftConfigurationProto configuration = entry.getConfigurationEntry();
      membersChanging = configuration.getOldPeersCount() > 0;
      members =
          configuration.getPeersList().stream()
              .map(peer -> new Member(peer.getId().toStringUtf8(), peer.getAddress()))
              .toList();
    } else if (entry.hasStateMachineLogEntry()) {
      LogEntry content =
          LogEntry.decode(entry.getStateMachineLogEntry().getLogData(), follower != null);
      if (content.term() == entry.getTerm()) {
        apply(content);
      }
    }
    if (parts.isEmpty() && !membersChanging) {
      reached = new Snapshot(entry.getTerm(), entry.getIndex(), lastAppend, members, false);
    }
    index = entry.getIndex();
    term = entry.getTerm();
  }

  private void apply(LogEntry entry) {
    parts.add(entry.payload());
    if (entry.continues()) {
      return;
    }
    if (follower != null && entry.lastAppend() > follower.lastAppend()) {
      follow(follower, entry.lastAppend() - entry.appends(), entry.lastAppend(), joinParts());
    }
    parts.clear();
    lastAppend = entry.lastAppend();
  }

  private void follow(MessageStore store, long previous, long last, ByteBuffer appends) {
    if (previous > store.lastAppend()) {
      throw new CopyNeededException(
          "The journal ends with append %d, but the Raft log goes on after %d."
              .formatted(store.lastAppend(), previous));
    }
    for (long number = previous + 1; number <= last; number++) {
      List<Command> commands = LogEntry.readAppend(appends);
      if (number > store.lastAppend()) {
        store.follow(number, commands);
        forEachBody(commands, onBody);
      }
    }
  }

  private ByteBuffer joinParts() {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    ByteBuffer whole = ByteBuffer.allocate(parts.stream().mapToInt(ByteBuffer::remaining).sum());
    parts.forEach(whole::put);
    parts.clear();
    return whole.flip();
  }
}
