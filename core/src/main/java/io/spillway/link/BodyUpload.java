package io.spillway.link;

import io.spillway.message.BodyPointer;
import java.util.concurrent.CompletableFuture;

/**
 * A body on its way into a file. Calls take effect in the order in which they are made, and need
 * not wait for each other. Once one has failed, the file is gone and all later ones fail alike. An
 * unfinished upload fails when it gets no call for {@code streamTimeout}.
 */
public interface BodyUpload extends AutoCloseable {
  /**
   * Appends bytes, which must not change until the future is done. It waits for up to {@code
   * sendTimeout} while the disk is at its floor, and fails past {@code maxStreamSize}.
   */
  CompletableFuture<Void> write(byte[] bytes, int offset, int length);

  /**
   * Waits as {@link #write} would, and sets room aside for bytes that are yet to arrive. A listener
   * calls it before it takes memory for them, which a full volume would otherwise keep from others.
   */
  default CompletableFuture<Void> reserve(int bytes) {
    return CompletableFuture.completedFuture(null);
  }

  /** Ends the body. The pointer can be sent, any number of times, until this is closed. */
  CompletableFuture<BodyPointer> finish();

  /**
   * Lets go of the body, whose file goes unless a message points to it. It may be called as soon as
   * the send has returned, without waiting for its completion or its transaction. It never throws.
   */
  @Override
  void close();
}
