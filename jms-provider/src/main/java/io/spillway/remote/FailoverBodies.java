package io.spillway.remote;

import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Large bodies across reconnections. A read is made again on the next link, so a download resumes
 * where it was. An upload is lost with its link. Safe for several threads.
 *
 * @param current waits for a connected link, and returns its bodies
 */
record FailoverBodies(Supplier<BodyLink> current) implements BodyLink {
  @Override
  public int maxInlineBytes() {
    return current.get().maxInlineBytes();
  }

  @Override
  public BodyUpload upload(Address destination, boolean persistent) {
    return current.get().upload(destination, persistent);
  }

  @Override
  public CompletableFuture<Void> read(
      BodyPointer body, long position, byte[] into, int offset, int length) {
    return current
        .get()
        .read(body, position, into, offset, length)
        .exceptionallyComposeAsync(
            thrown ->
                ClientTransport.isConnectionLoss(BrokerException.from(thrown))
                    ? read(body, position, into, offset, length)
                    : CompletableFuture.failedFuture(thrown),
            NetworkThreads::run);
  }
}
