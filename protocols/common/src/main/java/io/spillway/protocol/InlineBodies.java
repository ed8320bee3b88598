package io.spillway.protocol;

import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Puts a body that lies in a file back into its message, for a client that knows no pointers. The
 * listener then holds the message whole, so it is charged to the budget for deliveries before it is
 * read. Safe for several threads.
 */
public final class InlineBodies {
  /** As for a message that arrives whole. */
  private static final long MAX_BYTES = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

  private final BrokerLink link;
  private final OutboundAccount account;

  public InlineBodies(BrokerLink link, OutboundAccount account) {
    this.link = link;
    this.account = account;
  }

  /** Returns what a message holds of the account once its body has been read. */
  public static long costOf(EncodedMessage message) {
    return PrefetchCharges.costOf(message.fullSize());
  }

  /** Tells whether the listener can hold a message whole. */
  public static boolean fits(EncodedMessage message) {
    return message.fullSize() <= MAX_BYTES;
  }

  /** Returns the refusal of a message that does not {@linkplain #fits fit}. */
  public static BrokerException tooLarge(EncodedMessage message) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "The message has %d bytes. This client takes a message only whole, and the broker can hold %d bytes for that, an eighth of its heap. Receive it with a current Spillway client."
            .formatted(message.fullSize(), MAX_BYTES));
  }

  /**
   * Waits up to {@code sendTimeout} for room, and reads a pointer's body. If that works, the caller
   * must give {@link #costOf} back to {@link OutboundAccount#shareFor} that cost.
   */
  public CompletableFuture<EncodedMessage> read(EncodedMessage message) {
    if (!fits(message)) {
      return CompletableFuture.failedFuture(tooLarge(message));
    }
    long cost = costOf(message);
    OutboundAccount.Share share = account.shareFor(cost);
    return share
        .acquire(cost)
        .thenCompose(
            granted ->
                readCharged(message)
                    .whenComplete((whole, failure) -> share.release(failure == null ? 0 : cost)));
  }

  /**
   * Reads a pointer's body, for which the caller has taken room already. The future completes on an
   * I/O manager's thread, and fails as {@link BodyLink#read} does.
   */
  public CompletableFuture<EncodedMessage> readCharged(EncodedMessage message) {
    BodyPointer pointer = Objects.requireNonNull(message.bodyPointer());
    int length = Math.toIntExact(pointer.length());
    return CompletableFuture.completedFuture(length)
        .thenApply(message::copyOfHead)
        .thenCompose(
            bytes ->
                link.bodies()
                    .read(pointer, 0, bytes, message.bodyOffset(), length)
                    .thenApply(read -> parse(bytes)));
  }

  private static EncodedMessage parse(byte[] bytes) {
    try {
      return EncodedMessage.parse(bytes);
    } catch (MalformedMessageException e) {
      throw new BrokerException(
          BrokerException.Reason.BODY_DAMAGED, String.valueOf(e.getMessage()), e);
    }
  }
}
