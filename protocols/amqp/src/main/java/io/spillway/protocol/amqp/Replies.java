package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.Wire;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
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
  /** How long the outcomes of a transaction's sends may gather, if the client is not waiting. */
  private static final long GATHER_MILLIS = 10;

  private final Wire<Outbound> wire;
  private final Executor executor;
  private final Function<BrokerException, Outbound> giveUp;

  /** The disposition that the next delivery may yet join. */
  private @Nullable Disposition open;

  private int openChannel;

  /** Whether the client has been seen to go on sending in a transaction with no outcome yet. */
  private boolean pipelines;

  private boolean gathering;

  Replies(ClientContext<Outbound> context) {
    this.wire = context.wire();
    this.executor = context.executor();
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
      pipelines |= state instanceof TransactionalState;
      return;
    }
    flush();
    openChannel = channel;
    open = new Disposition().setRole(role).setFirst(id).setLast(id).setSettled(true);
    open.setState(state);
  }

  /**
   * Sends what is complete. Qpid JMS writes each send of a transaction by itself and waits only for
   * the commit, so an answer to each would cost both ends a system call and a wake-up for nothing.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer is short, and never cancelled.
  void endTurn() {
    if (open == null || !pipelines || !(open.getState() instanceof TransactionalState)) {
      flush();
    } else if (!gathering) {
      gathering = true;
      wire.socket()
          .loop()
          .schedule(
              () -> executor.execute(this::endGathering), GATHER_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** An outcome that is still alone may be one that the client is waiting for after all. */
  private void endGathering() {
    gathering = false;
    pipelines = open == null || open.getFirst() != open.getLast();
    flush();
  }

  private void flush() {
    Disposition complete = open;
    open = null;
    if (complete != null) {
      wire.replies().add(new Outbound.Plain(openChannel, complete));
    }
  }
}
