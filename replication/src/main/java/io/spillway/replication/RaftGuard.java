package io.spillway.replication;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Checks the calls between Ratis servers for what Ratis does not.
 *
 * <pre>
 * a request                                   what is done
 * is for an id that this node no longer has   refused, or a wiped node would stand in for its old self
 * asks for a vote just after a start          refused: the node forgot the leader whose lease it backs
 * comes while the server is closing           refused, since Ratis may wait for it for ever
 * is of Ratis's client or admin service       refused: nodes do not use them
 *
 * a reply
 * grants a vote                               sent once {@link RaftVotes} has it
 * acknowledges entries that are not synced    lowered, as can happen when they are sent twice
 * asks for entries from before the snapshot   raised, or the leader's heartbeats would fail for ever
 * </pre>
 */
final class RaftGuard implements ServerInterceptor {
  private static final Set<String> SERVICES =
      Set.of("ratis.grpc.RaftServerProtocolService", PeerProtocol.SERVICE);

  private final ByteString ownId;
  private final RaftVotes votes;
  private final LongSupplier syncedIndex;
  private final LongSupplier snapshotIndex;
  private final LongConsumer onLeaderCommit;
  private final long votesFromNanos;
  private volatile long leaderHeardNanos = System.nanoTime();
  private volatile boolean closing;

  RaftGuard(
      String ownId,
      RaftVotes votes,
      LongSupplier syncedIndex,
      LongSupplier snapshotIndex,
      LongConsumer onLeaderCommit,
      Duration electionTimeout) {
    this.ownId = ByteString.copyFromUtf8(ownId);
    this.votes = votes;
    this.syncedIndex = syncedIndex;
    this.snapshotIndex = snapshotIndex;
    this.onLeaderCommit = onLeaderCommit;
    this.votesFromNanos = System.nanoTime() + electionTimeout.toNanos();
  }

  void beginClosing() {
    closing = true;
  }

  long leaderSilentMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - leaderHeardNanos);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (!SERVICES.contains(call.getMethodDescriptor().getServiceName())) {
      call.close(Status.UNIMPLEMENTED, new Metadata());
      return new ServerCall.Listener<>() {};
    }
    var checkedCall =
        new SimpleForwardingServerCall<>(call) {
          @Override
          @SuppressWarnings("unchecked") // A reply is only ever replaced by one of its own class.
          public void sendMessage(R reply) {
            super.sendMessage((R) checked(reply));
          }
        };
    return new SimpleForwardingServerCallListener<>(next.startCall(checkedCall, headers)) {
      private boolean refused;

      @Override
      public void onMessage(Q request) {
        if (refused) {
          return;
        }
        String refusal = refusalOf(request);
        refused = refusal != null;
        if (refused) {
          call.close(Status.UNAVAILABLE.withDescription(refusal), new Metadata());
        } else {
          super.onMessage(request);
        }
      }

      @Override
      public void onHalfClose() {
        if (!refused) {
          super.onHalfClose();
        }
      }
    };
  }

  @Nullable String refusalOf(Object request) {
    RaftRpcRequestProto envelope = envelopeOf(request);
    if (envelope != null && !envelope.getReplyId().equals(ownId)) {
      return "This node is now " + ownId.toStringUtf8() + ".";
    } else if (envelope != null && closing) {
      return "This node is stopping.";
    } else if (request instanceof RequestVoteRequestProto
        && System.nanoTime() - votesFromNanos < 0) {
      return "This node has only just started.";
    } else if (request instanceof AppendEntriesRequestProto append) {
      leaderHeardNanos = System.nanoTime();
      onLeaderCommit.accept(highestCommitIn(append));
    }
    return null;
  }

  /** The request's own commit index goes no further than the entries that it brings. */
  private static long highestCommitIn(AppendEntriesRequestProto append) {
    long highest = append.getLeaderCommit();
    for (CommitInfoProto node : append.getCommitInfosList()) {
      highest = Math.max(highest, node.getCommitIndex());
    }
    return highest;
  }

  private static @Nullable RaftRpcRequestProto envelopeOf(Object request) {
    if (request instanceof AppendEntriesRequestProto append) {
      return append.getServerRequest();
    } else if (request instanceof RequestVoteRequestProto vote) {
      return vote.getServerRequest();
    } else if (request instanceof InstallSnapshotRequestProto install) {
      return install.getServerRequest();
    }
    return request instanceof StartLeaderElectionRequestProto start
        ? start.getServerRequest()
        : null;
  }

  Object checked(Object reply) {
    if (reply instanceof RequestVoteReplyProto vote && vote.getServerReply().getSuccess()) {
      votes.record(vote.getTerm());
    } else if (reply instanceof AppendEntriesReplyProto append) {
      long synced = syncedIndex.getAsLong();
      if (append.getMatchIndex() > synced) {
        return append.toBuilder().setMatchIndex(synced).build();
      }
      long snapshot = snapshotIndex.getAsLong();
      if (append.getResult() == AppendEntriesReplyProto.AppendResult.INCONSISTENCY
          && append.getNextIndex() <= snapshot) {
        return append.toBuilder().setNextIndex(snapshot + 1).build();
      }
    }
    return reply;
  }
}
