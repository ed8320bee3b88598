package io.spillway.broker.destination;

import io.spillway.broker.queue.LastValueMark;
import io.spillway.link.BranchId;
import io.spillway.message.Address;
import io.spillway.message.PrefixedFields;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What an id in a store stands for. Its first byte on disk is its kind. */
public sealed interface Definition {
  byte QUEUE = 1;
  byte SUBSCRIPTION = 2;
  byte BRANCH = 3;
  byte DUPLICATE_IDS = 4;
  byte TEMPORARY = 5;
  byte SESSION_LEDGER = 6;
  byte JOBS = 7;
  byte LAST_VALUES = LastValueMark.KIND;

  /** A named queue. */
  record Queue(String name, boolean paused) implements Definition {
    public Queue(String name) {
      this(name, false);
    }
  }

  /**
   * A subscription to a topic, or to all that match a pattern. Only an unnamed one has no name.
   *
   * @param owner the user who created it; null if anonymous, and empty if it belongs to no user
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

  /** The hidden queue of scheduled jobs. */
  record Jobs() implements Definition {}

  /** The hidden queue of a last-value queue's tombstones. */
  record LastValues(LastValueMark mark) implements Definition {
    @Override
    public ByteBuffer encode() {
      return mark.encode();
    }
  }

  /** A queue that no restart brings back. */
  record Temporary() implements Definition {}

  /** Returns the bytes that a store keeps. */
  default ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(2);
    if (this instanceof Queue queue) {
      out =
          PrefixedFields.putText(out.put(QUEUE).put((byte) (queue.paused() ? 1 : 0)), queue.name());
    } else if (this instanceof Subscription it) {
      out.put(SUBSCRIPTION).put((byte) it.flags());
      for (String text :
          Arrays.asList(it.clientId(), it.name(), it.topic().name(), it.selector(), it.owner())) {
        out = PrefixedFields.putText(out, text);
      }
    } else if (this instanceof Branch branch) {
      BranchId xid = branch.xid();
      byte[] format = ByteBuffer.allocate(Integer.BYTES).putInt(xid.getFormatId()).array();
      out = PrefixedFields.putBytes(out.put(BRANCH).put((byte) branch.heuristicCode()), format);
      out = PrefixedFields.putBytes(out, xid.getGlobalTransactionId());
      out = PrefixedFields.putBytes(out, xid.getBranchQualifier());
      out = PrefixedFields.putText(out, branch.owner());
    } else if (this instanceof SessionLedger) {
      out.put(SESSION_LEDGER).put((byte) 0);
    } else if (this instanceof Jobs) {
      out.put(JOBS).put((byte) 0);
    } else {
      out.put(this instanceof DuplicateIds ? DUPLICATE_IDS : TEMPORARY).put((byte) 0);
    }
    return ByteBuffer.wrap(Arrays.copyOf(out.array(), out.position()));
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
      case QUEUE -> new Queue(PrefixedFields.readText(in), (flags & 1) != 0);
      case SUBSCRIPTION -> {
        String clientId = optionalText(in);
        String name = optionalText(in);
        Address.Kind topicKind =
            (flags & 4) != 0 ? Address.Kind.TEMPORARY_TOPIC : Address.Kind.TOPIC;
        var topic = new Address(topicKind, PrefixedFields.readText(in));
        yield new Subscription(
            clientId,
            name,
            (flags & 1) != 0,
            topic,
            optionalText(in),
            (flags & 2) != 0,
            optionalText(in),
            (flags & 8) != 0);
      }
      case BRANCH ->
          new Branch(
              new BranchId(
                  ByteBuffer.wrap(PrefixedFields.readBytes(in)).getInt(),
                  PrefixedFields.readBytes(in),
                  PrefixedFields.readBytes(in)),
              flags,
              optionalText(in));
      case DUPLICATE_IDS -> new DuplicateIds();
      case SESSION_LEDGER -> new SessionLedger();
      case JOBS -> new Jobs();
      case LAST_VALUES -> new LastValues(LastValueMark.readFields(in));
      case TEMPORARY -> new Temporary();
      default -> throw new IllegalArgumentException("There is no definition of kind " + kind);
    };
  }

  /** An older release leaves out the last field, which then counts as null. */
  private static @Nullable String optionalText(ByteBuffer in) {
    return in.hasRemaining() ? PrefixedFields.readTextOrNull(in) : null;
  }
}
