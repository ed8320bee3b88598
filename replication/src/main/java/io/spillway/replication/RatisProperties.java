package io.spillway.replication;

import io.spillway.config.ClusterSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up. Several of its defaults would lose data, stop a node or fill the heap. */
final class RatisProperties {
  private static final long MIN_SEGMENT_BYTES = 64 << 10;

  /** Ratis caches whole segments, and one of tiny entries takes five times its size in heap. */
  private static final long MAX_SEGMENT_BYTES = 4 << 20;

  private static final int APPEND_BYTES = LogEntry.MAX_PAYLOAD_BYTES + (64 << 10);

  private RatisProperties() {}

  /** Returns the properties of a node. One that is the only voter need not wait for another. */
  static RaftProperties of(ClusterSettings settings, Path folder, boolean alone) {
    var properties = new RaftProperties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
    GrpcConfigKeys.Server.setHost(properties, settings.listen().host());
    GrpcConfigKeys.Server.setPort(properties, settings.listen().port());
    setDurability(properties);
    setTiming(properties, settings.electionTimeout().toMillis(), alone);
    setSizes(properties, settings.logRetention());
    return properties;
  }

  private static void setDurability(RaftProperties properties) {
    // With this on, a follower can acknowledge entries that it has not written.
    Log.setAppendEntriesComposeEnabled(properties, false);
    Log.setUnsafeFlushEnabled(properties, false);
    Log.setAsyncFlushEnabled(properties, false);
    Log.setCorruptionPolicy(properties, Log.CorruptionPolicy.EXCEPTION);
    // An entry for each advance of the commit index would double the syncs.
    Log.setLogMetadataEnabled(properties, false);
    // The node takes its snapshots, purges its log and copies stores by itself.
    RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, false);
    Log.Appender.setInstallSnapshotEnabled(properties, false);
    Log.setPurgeGap(properties, 1);
    // A cluster begins with one voter. The others have caught up before they count.
    LeaderElection.setMemberMajorityAdd(properties, true);
    // The lease relies on it: no follower helps to depose a leader that it has just heard from.
    LeaderElection.setPreVote(properties, true);
  }

  private static void setTiming(RaftProperties properties, long electionMillis, boolean alone) {
    Rpc.setTimeoutMin(properties, millis(electionMillis));
    Rpc.setTimeoutMax(properties, millis(electionMillis * 3 / 2));
    if (alone) {
      Rpc.setFirstElectionTimeoutMin(properties, millis(10));
      Rpc.setFirstElectionTimeoutMax(properties, millis(20));
    }
    Rpc.setRequestTimeout(properties, millis(3 * electionMillis));
    // A deposed leader may have the longest log, and then nobody else can be elected.
    LeaderElection.setLeaderStepDownWaitTime(properties, millis(2 * electionMillis));
    // By default a process that was paused for a minute closes its server.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
    Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    // The default of 5 s would keep a follower waiting that has come back. With less than the time
    // between heartbeats, Ratis spins for as long as a follower is down.
    Log.Appender.setRetryPolicy(
        properties,
        "MultipleLinearRandomRetry,1ms,10,%dms,%d"
            .formatted(electionMillis, Integer.MAX_VALUE / 2));
    // No request is ever made twice.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(electionMillis));
  }

  private static void setSizes(RaftProperties properties, long retentionBytes) {
    long segment = Math.max(MIN_SEGMENT_BYTES, Math.min(MAX_SEGMENT_BYTES, retentionBytes / 8));
    Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segment));
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segment));
    Log.setSegmentCacheNumMax(properties, 2);
    Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(4 * MAX_SEGMENT_BYTES));
    Log.setQueueByteLimit(properties, SizeInBytes.valueOf(4 * MAX_SEGMENT_BYTES));
    Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(APPEND_BYTES));
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(2L * APPEND_BYTES));
    GrpcConfigKeys.setMessageSizeMax(
        properties, SizeInBytes.valueOf(PeerProtocol.MAX_MESSAGE_BYTES));
    GrpcConfigKeys.setFlowControlWindow(
        properties, SizeInBytes.valueOf(PeerProtocol.MAX_MESSAGE_BYTES));
  }

  private static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
