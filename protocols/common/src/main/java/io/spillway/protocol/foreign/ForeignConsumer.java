package io.spillway.protocol.foreign;

import io.spillway.link.AssignedConsumer;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.AssignedConsumer.Ids;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostSession;
import io.spillway.link.Seen;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.ServedSocket;
import java.util.concurrent.TimeUnit;

/**
 * A consumer, whose protocol decides when it has room for a message. It deals with the messages
 * that cannot be delivered. Owned by the client's executor.
 */
public abstract class ForeignConsumer extends Receiver {
  private static final long RETRY_MILLIS = 1000;

  private final ServedSocket<?> socket;
  private final AssignedConsumer source;
  private boolean failing;

  @SuppressWarnings("this-escape") // A wake-up only queues a task for the executor that runs this.
  protected ForeignConsumer(
      ClientContext<?> context, MessageWriter writer, HostSession session, ConsumerSpec spec) {
    super(context, writer);
    this.socket = context.wire().socket();
    this.source = session.openAssignedConsumer(spec, this::wake, context.state());
  }

  /** Tells the client of the first in a row of failures, after which the broker keeps trying. */
  protected abstract void report(BrokerException failure);

  public final AssignedConsumer source() {
    return source;
  }

  /** Passes over a message that is too large to be read whole, and tells whether it did. */
  protected final boolean passOverIfTooLarge(Assignment next) {
    EncodedMessage message = next.delivery().message();
    boolean tooLarge = message.hasBodyPointer() && !InlineBodies.fits(message);
    if (tooLarge) {
      passOver(next.id(), InlineBodies.tooLarge(message));
    }
    return tooLarge;
  }

  /** The client is not told, since pools close a connection whose listener gets an exception. */
  protected final void passOver(long id, BrokerException cause) {
    source.passOver(Ids.of(id), String.valueOf(cause.getMessage()));
    socket.warn("A message could not be delivered to", cause);
    wake();
  }

  @Override
  protected void onSent(Assignment assignment) {
    failing = false;
  }

  @Override
  protected void onUnsent(long id, BrokerException failure) {
    if (failure.isAboutBody()) {
      passOver(id, failure);
    } else {
      source.release(Ids.of(id), Seen.NO);
      throw failure;
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A consumer that has closed ignores the wake-up.
  protected void onFailure(BrokerException failure) {
    source.withdraw();
    socket.warn("A message could not be delivered to", failure);
    if (!failing) {
      failing = true;
      report(failure);
    }
    socket.loop().schedule(this::wake, RETRY_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  protected final void withdraw() {
    source.withdraw();
  }
}
