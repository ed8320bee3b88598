package io.spillway.replication;

import io.spillway.config.ClusterMember;
import io.spillway.journal.JournalCorruptException;
import io.spillway.replication.PeerProtocol.Call;
import io.spillway.store.body.BodyDamagedException;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;

/** Answers the calls of other nodes, each on a thread of gRPC's, which it may keep waiting. */
final class PeerService {
  private static final byte[] NO_REPLY = {};

  private final LocalNode node;
  private final Membership membership;
  private final BodyCopies bodies;
  private final Scrubber scrubber;

  PeerService(LocalNode node, Membership membership, BodyCopies bodies, Scrubber scrubber) {
    this.node = node;
    this.membership = membership;
    this.bodies = bodies;
    this.scrubber = scrubber;
  }

  ServerServiceDefinition definition() {
    ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(PeerProtocol.SERVICE);
    for (Call call : Call.values()) {
      service.addMethod(
          call.method(),
          ServerCalls.asyncUnaryCall((request, reply) -> serve(call, request, reply)));
    }
    return service.build();
  }

  private void serve(Call call, byte[] request, StreamObserver<byte[]> reply) {
    try {
      reply.onNext(Codec.decode(request, in -> answer(call, Codec.readId(in), in)));
      reply.onCompleted();
    } catch (BodyDamagedException | JournalCorruptException e) {
      reply.onError(Status.DATA_LOSS.withDescription(e.getMessage()).asRuntimeException());
    } catch (RuntimeException e) {
      reply.onError(
          Status.FAILED_PRECONDITION.withDescription(e.getMessage()).asRuntimeException());
    }
  }

  byte[] answer(Call call, UUID clusterId, DataInput in) throws IOException {
    if (call != Call.REPORT && !clusterId.equals(node.identity().clusterId())) {
      throw new ClusterException("Node '" + node.name() + "' is not of the same cluster.");
    }
    return switch (call) {
      case REPORT -> Codec.encode(node.report()::writeTo);
      case MANIFEST -> Codec.encode(manifest()::writeTo);
      case READ_JOURNAL -> readJournal(in.readLong(), in.readLong(), checkedLength(in.readInt()));
      case READ_BODY -> bodies.read(Codec.readBody(in), in.readLong(), checkedLength(in.readInt()));
      case KEEP_BODIES -> {
        bodies.keep(in.readLong(), in.readLong(), Codec.readList(in, Codec::readBody));
        yield NO_REPLY;
      }
      case SCRUB -> {
        scrubber.beginNow();
        yield NO_REPLY;
      }
      case TRANSFER -> {
        String successor = membership.beginTransfer(in.readUTF());
        yield Codec.encode(out -> out.writeUTF(successor));
      }
      case ADD -> {
        membership.add(ClusterMember.parse(in.readUTF()));
        yield NO_REPLY;
      }
      case REMOVE -> {
        membership.remove(in.readUTF());
        yield NO_REPLY;
      }
    };
  }

  private static int checkedLength(int length) {
    if (length < 0 || length > PeerProtocol.MAX_PIECE_BYTES) {
      throw new IllegalArgumentException("A piece cannot have " + length + " bytes.");
    }
    return length;
  }

  private PeerProtocol.Manifest manifest() {
    Replica replica = node.requireReplica();
    Snapshot snapshot = node.reached(); // First, so that the sync covers it.
    return replica.withStore(
        store ->
            new PeerProtocol.Manifest(
                node.identity().journalId(), snapshot, store.syncedSegments().extent()));
  }

  private byte[] readJournal(long journalId, long position, int limit) {
    return node.requireReplica()
        .withStore(
            store -> {
              if (journalId != node.identity().journalId()) {
                throw new ClusterException("Node '" + node.name() + "' has another journal now.");
              }
              byte[] piece = store.syncedSegments().read(position, limit);
              return piece == null
                  ? new byte[1]
                  : ByteBuffer.allocate(1 + piece.length).put((byte) 1).put(piece).array();
            });
  }
}
