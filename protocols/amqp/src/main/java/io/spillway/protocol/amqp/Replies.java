package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.Wire;
import java.util.function.Function;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * Sends a client its answers in order, each once the work before it is durable. Deliveries in a row
 * that have one outcome share a disposition. Owned by the client's executor.
 */
final class Replies {
  private final Wire<Outbound> wire;
  private final Function<BrokerException, Outbound> giveUp;

  /** The disposition that the next delivery may yet join. */
  private @Nullable Disposition open;

  private int openChannel;

  Replies(Wire<Outbound> wire) {
    this.wire = wire;
    // No outcome says that a message may or may not be stored, but a lost connection does.
    this.giveUp =
        failure -> {
          wire.socket().drop(failure, String.valueOf(failure.getMessage()));
          return new Outbound.Farewell(failure);
        };
  }

  /** Holds back all later answers until some work is durable. */
  void waitFor(Completion work) {
    if (!work.equals(Completion.DONE)) {
      wire.replies().add(work, null, giveUp);
    }
  }

  void add(int channel, Performative reply) {
    flush();
    wire.replies().add(new Outbound.Plain(channel, reply));
  }

  /** Settles a delivery, as the end of its link that has a given role. */
  void settle(int channel, Role role, int deliveryId, DeliveryState state) {
    long id = Integer.toUnsignedLong(deliveryId);
    if (open != null
        && openChannel == channel
        && open.getRole() == role
        && open.getState().equals(state)
        && open.getLast() + 1 == id) {
      open.setLast(id);
      return;
    }
    flush();
    openChannel = channel;
    open = new Disposition().setRole(role).setFirst(id).setLast(id).setSettled(true);
    open.setState(state);
  }

  void flush() {
    Disposition complete = open;
    open = null;
    if (complete != null) {
      wire.replies().add(new Outbound.Plain(openChannel, complete));
    }
  }
}
