package io.spillway.protocol.spillway;

import io.spillway.admin.BrokerAdmin;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ByteBudget;
import io.spillway.wire.AdminCall;
import io.spillway.wire.Frame;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** One connection's calls of the admin interface. Safe for several threads. */
final class ServedAdmin {
  /** An answer can be megabytes, so only a few may be in the making or waiting to be read. */
  private static final int MAX_ANSWERS = 4;

  /** What is set aside for a listing, whose size is known only once it has been made. */
  private static final int LISTING_BYTES = 4 << 20;

  private final BrokerThreads threads;
  private final ClientSocket socket;
  private final OutboundAccount.Share share;
  private final ByteBudget answers = new ByteBudget(MAX_ANSWERS);

  ServedAdmin(BrokerThreads threads, ClientSocket socket, OutboundAccount account) {
    this.threads = threads;
    this.socket = socket;
    this.share = account.adminShare();
  }

  /** Starts a call. Only a listing waits for room, so that a long purge or backup holds none. */
  CompletableFuture<Void> answer(Frame request, Supplier<BrokerAdmin> admin) {
    AdminCall call = AdminCall.of(request);
    long reservedBytes = call != null && call.isListing() ? LISTING_BYTES : 0;
    Executor pool =
        threads.pool(
            call != null && call.mayRunLong()
                ? BrokerThreads.Pool.LONG_ADMIN
                : BrokerThreads.Pool.ADMIN);
    var turn = new CompletableFuture<Void>();
    if (answers.acquire(1, () -> turn.complete(null))) {
      turn.complete(null);
    }
    return turn.thenCompose(nothing -> reservedBytes == 0 ? turn : share.acquire(reservedBytes))
        .thenRunAsync(() -> serve(request, admin, reservedBytes), pool)
        .whenComplete((nothing, thrown) -> socket.out().whenWritten(() -> answers.release(1)));
  }

  private void serve(Frame request, Supplier<BrokerAdmin> admin, long reservedBytes) {
    long heldBytes = reservedBytes;
    try {
      if (!socket.isClosed()) {
        byte[] outcome = AdminCall.serve(request, admin.get());
        share.release(heldBytes - outcome.length);
        heldBytes = outcome.length;
        socket.answer(request, reply -> reply.payload(outcome));
      }
    } finally {
      share.releaseOnceWritten(heldBytes);
    }
  }
}
