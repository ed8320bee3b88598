package io.spillway.protocol.foreign;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A consumer or a browser, which the {@link Dispatcher} serves in turn with the others. */
public abstract class Receiver {
  private final ClientContext<?> context;
  private final MessageWriter writer;
  private final AtomicBoolean inLine = new AtomicBoolean();
  private boolean readingBody;
  private boolean stopped;

  protected Receiver(ClientContext<?> context, MessageWriter writer) {
    this.context = context;
    this.writer = writer;
  }

  /**
   * Sends the next message or page, if the client has room for it, and tells whether it did.
   *
   * @param admit is asked for room in the listener's budget, before anything is read
   */
  protected abstract boolean sendNext(LongPredicate admit);

  /** Lets the broker wake another consumer in place of this one. */
  protected abstract void withdraw();

  /** Learns that a message has been given to the writer. */
  protected void onSent(Assignment assignment) {}

  /** Learns that a message's body could not be read. It may throw that failure on. */
  protected abstract void onUnsent(long id, BrokerException failure);

  /** Learns that {@link #sendNext} has failed. */
  protected abstract void onFailure(BrokerException failure);

  /** Asks for a turn. Any thread may call it, also under the broker's locks. */
  public final void wake() {
    if (inLine.compareAndSet(false, true)) {
      context.dispatcher().add(this);
    }
  }

  /** Begins its turn, and tells whether it still wants one. */
  final boolean beginTurn() {
    inLine.set(false);
    return !stopped && !readingBody;
  }

  /** Takes no more messages. */
  public void stop() {
    stopped = true;
    withdraw();
  }

  protected final boolean isStopped() {
    return stopped;
  }

  /** Tells whether the last read has stopped for lack of room, and not of messages. */
  protected final boolean waitsForRoom() {
    return context.dispatcher().hasRefused();
  }

  /**
   * Sends a message. Returns false if its body must first be read from a file, after which this has
   * another turn.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The last stage takes the failure.
  protected final boolean send(Assignment assignment) {
    EncodedMessage stored = assignment.delivery().message();
    if (!stored.hasBodyPointer()) {
      context.dispatcher().charge(stored.size());
      writer.write(stored, assignment);
      onSent(assignment);
      return true;
    }
    readingBody = true;
    sendFromFile(assignment)
        .whenCompleteAsync((sent, thrown) -> afterBody(assignment, thrown), context.executor());
    return false;
  }

  /**
   * Sends a message whose body lies in a file, and calls {@link #onSent}. A protocol that can send
   * a message in pieces overrides it, since this reads the body whole.
   */
  protected CompletableFuture<Void> sendFromFile(Assignment assignment) {
    return new InlineBodies(context.link(), context.wire().outbound())
        .read(assignment.delivery().message())
        .thenAcceptAsync(whole -> sendInlined(whole, assignment), context.executor());
  }

  private void sendInlined(EncodedMessage whole, Assignment assignment) {
    long cost = InlineBodies.costOf(assignment.delivery().message());
    try {
      if (!stopped) {
        writer.write(whole, assignment);
        onSent(assignment);
        context.dispatcher().flush();
      }
    } catch (BrokerException e) {
      onFailure(e);
    } catch (RuntimeException | Error e) {
      context.wire().socket().fail(e);
    } finally {
      context.wire().outbound().shareFor(cost).releaseOnceWritten(cost);
    }
  }

  private void afterBody(Assignment assignment, @Nullable Throwable thrown) {
    readingBody = false;
    try {
      if (thrown != null && !stopped) {
        onUnsent(assignment.id(), BrokerException.from(thrown));
      }
      wake();
    } catch (BrokerException e) {
      onFailure(e);
    } catch (RuntimeException | Error e) {
      context.wire().socket().fail(e);
    }
  }
}
