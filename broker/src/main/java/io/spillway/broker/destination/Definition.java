package io.spillway.broker.destination;

import io.spillway.link.BranchId;
import io.spillway.message.Address;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What an id in a store stands for. Its first byte on disk is its kind. */
public sealed interface Definition {
  byte QUEUE = 1;
  byte SUBSCRIPTION = 2;
  byte BRANCH = 3;
  byte DUPLICATE_IDS = 4;
  byte TEMPORARY = 5;
  byte SESSION_LEDGER = 6;

  /** A named queue. */
  record Queue(String name, boolean paused) implements Definition {
    public Queue(String name) {
      this(name, false);
    }

    public Queue withPaused(boolean value) {
      return new Queue(name, value);
    }
  }

  /**
   * A subscription to a topic, or to all that match a pattern. Only an unnamed one has no name.
   *
   * @param owner the user who created it; null if anonymous
   */
  record Subscription(
      @Nullable String clientId,
      @Nullable String name,
      boolean shared,
      Address topic,
      @Nullable String selector,
      boolean noLocal,
      @Nullable String owner,
      boolean paused)
      implements Definition {
    public Subscription(
        @Nullable String clientId,
        @Nullable String name,
        boolean shared,
        Address topic,
        @Nullable String selector,
        boolean noLocal,
        @Nullable String owner) {
      this(clientId, name, shared, topic, selector, noLocal, owner, false);
    }

    public Subscription withPaused(boolean value) {
      return new Subscription(clientId, name, shared, topic, selector, noLocal, owner, value);
    }

    private int flags() {
      return (shared ? 1 : 0)
          | (noLocal ? 2 : 0)
          | (topic.isTemporary() ? 4 : 0)
          | (paused ? 8 : 0);
    }
  }

  /**
   * An XA branch that has been prepared.
   *
   * @param heuristicCode 0, or the {@code XAException} code that says how it was decided by hand
   * @param owner the user who began it; null if anonymous
   */
  record Branch(BranchId xid, int heuristicCode, @Nullable String owner) implements Definition {}

  /** The hidden queue that remembers duplicate ids. */
  record DuplicateIds() implements Definition {}

  /** The hidden queue that remembers how far failover sessions have come. */
  record SessionLedger() implements Definition {}

  /** A queue that no restart brings back. */
  record Temporary() implements Definition {}

  /** Returns the bytes that a store keeps. */
  default ByteBuffer encode() {
    if (this instanceof Queue queue) {
      return new Fields(QUEUE, queue.paused() ? 1 : 0).add(queue.name()).finish();
    }
    if (this instanceof Subscription it) {
      return new Fields(SUBSCRIPTION, it.flags())
          .add(it.clientId())
          .add(it.name())
          .add(it.topic().name())
          .add(it.selector())
          .add(it.owner())
          .finish();
    }
    if (this instanceof Branch branch) {
      BranchId xid = branch.xid();
      byte[] format = ByteBuffer.allocate(Integer.BYTES).putInt(xid.getFormatId()).array();
      return new Fields(BRANCH, branch.heuristicCode())
          .add(format)
          .add(xid.getGlobalTransactionId())
          .add(xid.getBranchQualifier())
          .add(branch.owner())
          .finish();
    }
    if (this instanceof SessionLedger) {
      return new Fields(SESSION_LEDGER, 0).finish();
    }
    return new Fields(this instanceof DuplicateIds ? DUPLICATE_IDS : TEMPORARY, 0).finish();
  }

  /** Reads what {@link #encode} wrote, or throws {@link IllegalArgumentException}. */
  static Definition decode(ByteBuffer bytes) {
    try {
      return read(bytes.duplicate());
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("A definition is cut short", e);
    }
  }

  private static Definition read(ByteBuffer in) {
    byte kind = in.get();
    int flags = in.get();
    return switch (kind) {
      case QUEUE -> new Queue(Fields.text(in), (flags & 1) != 0);
      case SUBSCRIPTION -> {
        String clientId = Fields.textOrNull(in);
        String name = Fields.textOrNull(in);
        Address.Kind topicKind =
            (flags & 4) != 0 ? Address.Kind.TEMPORARY_TOPIC : Address.Kind.TOPIC;
        var topic = new Address(topicKind, Fields.text(in));
        yield new Subscription(
            clientId,
            name,
            (flags & 1) != 0,
            topic,
            Fields.textOrNull(in),
            (flags & 2) != 0,
            Fields.textOrNull(in),
            (flags & 8) != 0);
      }
      case BRANCH ->
          new Branch(
              new BranchId(
                  ByteBuffer.wrap(Fields.bytes(in)).getInt(), Fields.bytes(in), Fields.bytes(in)),
              flags,
              Fields.textOrNull(in));
      case DUPLICATE_IDS -> new DuplicateIds();
      case SESSION_LEDGER -> new SessionLedger();
      case TEMPORARY -> new Temporary();
      default -> throw new IllegalArgumentException("There is no definition of kind " + kind);
    };
  }
}
