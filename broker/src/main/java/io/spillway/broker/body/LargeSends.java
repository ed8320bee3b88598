package io.spillway.broker.body;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Schedule;
import io.spillway.store.body.BodyStore;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Prepares one session's large messages for routing. A body past the threshold is moved to a file,
 * and a client's pointer is checked. Either way the file is held during the send, and is durable
 * before a persistent message points to it. Safe for several threads.
 */
public final class LargeSends implements AutoCloseable {
  private final ConnectionBodies connection;
  private final MessageRouter router;
  private final BrokerSettings settings;
  private final BodyStore bodies;

  /** What a network call has done so far, until it is made again. Guarded by this. */
  private @Nullable Staged suspended;

  private boolean closed; // Guarded by this.

  private record Staged(
      EncodedMessage sent, CompletableFuture<EncodedMessage> stored, BodyStore.Hold hold) {}

  LargeSends(ConnectionBodies connection, MessageRouter router) {
    this.connection = connection;
    this.router = router;
    this.settings = router.settings();
    this.bodies = router.storage().bodies();
  }

  /** Tells whether a message must go through {@link #send}. */
  public boolean concerns(EncodedMessage message) {
    return message.hasBodyPointer() || message.bodyLength() > settings.bodyFileThreshold();
  }

  /**
   * Sends a message with a pointer for its body. A network call throws {@link WouldBlock} while the
   * file is written.
   */
  public Completion send(
      Address destination, EncodedMessage message, Function<EncodedMessage, Completion> route) {
    Staged staged = resume(message);
    staged = staged != null ? staged : stageOrRefuse(destination, message);
    boolean kept = false;
    try {
      if (!staged.stored().isDone()) {
        throw new WouldBlock(staged.stored());
      }
      return route.apply(staged.stored().join());
    } catch (CompletionException e) {
      throw BrokerErrors.of(e.getCause() != null ? e.getCause() : e);
    } catch (WouldBlock e) {
      kept = suspend(staged);
      throw e;
    } finally {
      if (!kept) {
        staged.hold().close();
      }
    }
  }

  private Staged stageOrRefuse(Address destination, EncodedMessage message) {
    try {
      BodyPointer pointer = message.bodyPointer();
      // Only bytes can be streamed. The client knows whether these were, and checks if not.
      boolean maybeStreamed = pointer != null && message.bodyType() == BodyType.BYTES;
      if (!maybeStreamed && message.fullSize() > settings.maxMessageSize()) {
        throw Refusals.tooLarge(destination, message, settings.maxMessageSize());
      }
      return pointer != null ? adopt(message, pointer) : moveToFile(destination, message);
    } catch (BrokerException e) {
      router
          .destinations()
          .count(MessageEvent.REFUSED, destination, 1, String.valueOf(e.getMessage()));
      throw e;
    }
  }

  private Staged adopt(EncodedMessage message, BodyPointer pointer) {
    BodyStore.Hold hold = bodies.tryToHold(pointer);
    if (hold == null) {
      throw ConnectionBodies.goneError();
    }
    try {
      boolean unsynced = settings.persistent() && isKept(message) && !bodies.isSynced(pointer);
      return new Staged(
          message,
          unsynced
              ? connection.sync(pointer).thenApply(done -> message)
              : CompletableFuture.completedFuture(message),
          hold);
    } catch (RuntimeException e) {
      hold.close();
      throw e;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If the write fails, so does the finish.
  private Staged moveToFile(Address destination, EncodedMessage message) {
    BodyUpload upload = connection.upload(destination, isKept(message));
    upload.write(message.bytes(), message.bodyOffset(), message.bodyLength());
    return new Staged(message, upload.finish().thenApply(message::withBodyPointer), upload::close);
  }

  /** A job is stored in the journal even if its copies are not persistent. */
  private static boolean isKept(EncodedMessage message) {
    return message.persistent() || Schedule.isJob(message);
  }

  private synchronized boolean suspend(Staged staged) {
    suspended = closed ? null : staged;
    return !closed;
  }

  private @Nullable Staged resume(EncodedMessage message) {
    Staged earlier = takeSuspended();
    if (earlier == null || Arrays.equals(earlier.sent().bytes(), message.bytes())) {
      return earlier;
    }
    earlier.hold().close();
    return null;
  }

  private synchronized @Nullable Staged takeSuspended() {
    Staged earlier = suspended;
    suspended = null;
    return earlier;
  }

  /** Lets go of the file of a send that will not be made again. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    Staged abandoned = takeSuspended();
    if (abandoned != null) {
      abandoned.hold().close();
    }
  }
}
