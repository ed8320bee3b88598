package io.spillway.replication;

import io.spillway.journal.SyncedSegments;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;

/**
 * The calls that nodes make on each other besides Ratis's, on the same port. Each is a gRPC method
 * whose request starts with the id of the caller's cluster.
 */
final class PeerProtocol {
  static final String SERVICE = "spillway.Node";
  static final int MAX_MESSAGE_BYTES = 4 << 20;
  static final int MAX_PIECE_BYTES = 1 << 20;

  private PeerProtocol() {}

  enum Call {
    /** Returns a {@link NodeReport}. It is the one call that a node of another cluster may make. */
    REPORT,
    /** Syncs the journal, and returns a {@link Manifest}. */
    MANIFEST,
    /**
     * Takes a journal's id, a position and a limit. Returns whether it is still there, and bytes.
     */
    READ_JOURNAL,
    /** Takes a body, a position and a length, and returns those bytes. */
    READ_BODY,
    /** Takes a term, an append's number and bodies. Returns once they are on the callee's disk. */
    KEEP_BODIES,
    /** Has the callee check its store now. */
    SCRUB,
    /** Takes a name or none, and returns the name of the node that is to lead. */
    TRANSFER,
    ADD,
    REMOVE;

    MethodDescriptor<byte[], byte[]> method() {
      return MethodDescriptor.newBuilder(RawBytes.INSTANCE, RawBytes.INSTANCE)
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name()))
          .build();
    }
  }

  /** What to copy of a node's journal, which then has every append up to a snapshot. */
  record Manifest(long journalId, Snapshot snapshot, SyncedSegments.Extent extent) {
    void writeTo(DataOutput out) throws IOException {
      out.writeLong(journalId);
      snapshot.writeTo(out);
      out.writeLong(extent.start());
      out.writeLong(extent.end());
    }

    static Manifest readFrom(DataInput in) throws IOException {
      return new Manifest(
          in.readLong(),
          Snapshot.readFrom(in),
          new SyncedSegments.Extent(in.readLong(), in.readLong()));
    }
  }

  private enum RawBytes implements MethodDescriptor.Marshaller<byte[]> {
    INSTANCE;

    @Override
    public InputStream stream(byte[] value) {
      return new ByteArrayInputStream(value);
    }

    @Override
    public byte[] parse(InputStream in) {
      try {
        return in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
