package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.ClusterSettings;
import io.spillway.config.Settings;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcReplyProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The places where Ratis, left to itself, would lose data or stop. */
class RatisTrapsTest {
  private static final Duration TIMEOUT = Duration.ofHours(1);
  private static final UUID CLUSTER = new UUID(1, 2);

  @TempDir Path directory;

  private RaftLogFiles files() {
    return new RaftLogFiles(Platform.system().disk(), directory);
  }

  private NodeFiles nodeFiles() {
    return new NodeFiles(Platform.system().disk(), directory);
  }

  private RaftVotes votes() {
    return new RaftVotes(nodeFiles(), CLUSTER);
  }

  private RaftProperties properties() {
    Settings given =
        Settings.none().with("cluster.members", "a=127.0.0.1:1").with("cluster.node", "a");
    return RatisProperties.of(ClusterSettings.of(given), directory, false);
  }

  private static RaftRpcRequestProto.Builder to(String id) {
    return RaftRpcRequestProto.newBuilder().setReplyId(ByteString.copyFromUtf8(id));
  }

  @Test
  void noSettingLetsAnEntryBeAcknowledgedBeforeItIsSyncedOrDroppedAfterwards() {
    assertThat(Log.appendEntriesComposeEnabled(properties())).isFalse();
    assertThat(Log.unsafeFlushEnabled(properties())).isFalse();
    assertThat(Log.asyncFlushEnabled(properties())).isFalse();
    assertThat(Log.corruptionPolicy(properties())).isEqualTo(Log.CorruptionPolicy.EXCEPTION);
  }

  @Test
  void aLongPauseDoesNotCloseTheServer() {
    assertThat(RaftServerConfigKeys.closeThreshold(properties()).toLong(TimeUnit.DAYS))
        .isGreaterThan(365);
  }

  @Test
  void aFollowerNeverAcknowledgesMoreThanItHasSynced() {
    var guard = new RaftGuard("a.1", votes(), () -> 7, () -> 5, index -> {}, TIMEOUT);
    AppendEntriesReplyProto early = AppendEntriesReplyProto.newBuilder().setMatchIndex(9).build();
    AppendEntriesReplyProto honest = AppendEntriesReplyProto.newBuilder().setMatchIndex(7).build();

    assertThat(guard.checked(early)).isEqualTo(honest);
    assertThat(guard.checked(honest)).isSameAs(honest);
  }

  @Test
  void aFollowerThatHasDroppedItsLogAsksForWhatFollowsItsSnapshot() {
    var guard = new RaftGuard("a.1", votes(), () -> 7, () -> 5, index -> {}, TIMEOUT);
    var refusal =
        AppendEntriesReplyProto.newBuilder()
            .setResult(AppendEntriesReplyProto.AppendResult.INCONSISTENCY);

    assertThat(guard.checked(refusal.setNextIndex(3).build()))
        .isEqualTo(refusal.setNextIndex(6).build());
  }

  @Test
  void aVoteIsRememberedThoughAFullDiskHasEmptiedRatissFile() throws IOException {
    var guard = new RaftGuard("a.1", votes(), () -> 0, () -> 0, index -> {}, TIMEOUT);
    Path meta = nodeFiles().raftLogFolder(CLUSTER).resolve("raft-meta");
    votes().restore(3, "a.1");
    guard.checked(
        RequestVoteReplyProto.newBuilder()
            .setTerm(8)
            .setServerReply(RaftRpcReplyProto.newBuilder().setSuccess(true))
            .build());
    Files.write(meta, new byte[0]);

    votes().restore(3, "a.1");

    assertThat(Files.readAllLines(meta)).containsExactly("term=8", "votedFor=a.1");
  }

  @Test
  void aNodeThatCannotKnowItsLastVoteDoesNotStart() throws IOException {
    votes().restore(3, "a.1");
    TestFiles.flipByte(nodeFiles().raftFolder().resolve("voted"), 19);
    votes().restore(0, "a.1");
    TestFiles.flipByte(nodeFiles().raftFolder().resolve("voted"), 19);
    TestFiles.flipByte(nodeFiles().raftLogFolder(CLUSTER).resolve("raft-meta"), 0);

    assertThatThrownBy(() -> votes().restore(0, "a.1")).isInstanceOf(CopyNeededException.class);
  }

  @Test
  void aNodeDoesNotAnswerForItsOldIdNorVoteJustAfterAStart() {
    var guard = new RaftGuard("a.2", votes(), () -> 0, () -> 5, index -> {}, TIMEOUT);
    RequestVoteRequestProto vote =
        RequestVoteRequestProto.newBuilder().setServerRequest(to("a.2")).build();

    assertThat(
            guard.refusalOf(
                AppendEntriesRequestProto.newBuilder().setServerRequest(to("a.1")).build()))
        .contains("now a.2");
    assertThat(
            guard.refusalOf(
                AppendEntriesRequestProto.newBuilder().setServerRequest(to("a.2")).build()))
        .isNull();
    assertThat(guard.refusalOf(vote)).contains("only just started");
    assertThat(
            new RaftGuard("a.2", votes(), () -> 0, () -> 5, index -> {}, Duration.ZERO)
                .refusalOf(vote))
        .isNull();
  }

  @Test
  void aNoticeToInstallASnapshotEndsInACopyOnlyIfEntriesAreReallyMissing() {
    var tracker =
        new CommitTracker(
            files(), new Snapshot(2, 50, 9, List.of(), false), () -> {}, () -> {}, () -> {});
    RoleInfoProto leader = RoleInfoProto.getDefaultInstance();

    assertThat(tracker.notifyInstallSnapshotFromLeader(leader, TermIndex.valueOf(2, 51)))
        .isCompletedWithValue(null);
    assertThat(tracker.failure()).isNull();
    assertThat(tracker.notifyInstallSnapshotFromLeader(leader, TermIndex.valueOf(2, 52)))
        .isNotDone();
    assertThat(tracker.failure()).isInstanceOf(CopyNeededException.class);
  }
}
