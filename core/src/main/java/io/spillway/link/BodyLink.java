package io.spillway.link;

import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import java.util.concurrent.CompletableFuture;

/**
 * One connection's way to the bodies that lie in files of their own. Safe for several threads.
 *
 * <p>An in-process call does its work on the caller's thread, and returns a completed future. A
 * network client's call does it on the threads of an I/O manager, which also complete the future. A
 * future fails with a {@link BrokerException}.
 */
public interface BodyLink {
  /** Returns the length up to which a stream is sent inside its message, and not uploaded. */
  default int maxInlineBytes() {
    return 64 << 10;
  }

  /**
   * Begins a body for a message that is yet to be sent. It does not touch the disk. It throws if
   * the user may not send there, or if too many uploads are open.
   *
   * @param persistent whether the message will be, so that the file is synced as it is written
   */
  BodyUpload upload(Address destination, boolean persistent);

  /**
   * Fills part of an array from a position in a body, after checking the checksum of every block
   * that is touched. A multiple of 64 KB, from such a multiple, is cheapest. Nothing stays open
   * between reads. The reason of a failure is {@code BODY_GONE} if the message no longer exists
   * anywhere, and {@code BODY_DAMAGED} if its file is damaged or missing.
   */
  CompletableFuture<Void> read(
      BodyPointer body, long position, byte[] into, int offset, int length);
}
