package io.spillway.protocol.spillway;

import io.spillway.admin.BrokerAdmin;
import io.spillway.link.BrokerException;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.ByteBudget;
import io.spillway.protocol.OutboundAccount;
import io.spillway.wire.AdminCall;
import io.spillway.wire.Frame;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** One connection's calls of the admin interface. Safe for several threads. */
final class ServedAdmin {
  /** An answer can be megabytes, so only a few may be in the making or waiting to be read. */
  private static final int MAX_ANSWERS = 4;

  /** What is set aside for a listing, whose size is known only once it has been made. */
  private static final int LISTING_BYTES = 4 << 20;

  private static final int MAX_TRANSFERS = 4;

  /**
   * Divides {@link Pool#LONG_ADMIN}, so that no call waits for a transfer, which may take hours.
   */
  static final class Slots {
    private final Semaphore transfers = new Semaphore(MAX_TRANSFERS);
    private final ByteBudget others = new ByteBudget(4);
  }

  private final BrokerThreads threads;
  private final Slots slots;
  private final ClientSocket socket;
  private final OutboundAccount.Share share;
  private final ByteBudget answers = new ByteBudget(MAX_ANSWERS);

  ServedAdmin(BrokerThreads threads, Slots slots, ClientSocket socket, OutboundAccount account) {
    this.threads = threads;
    this.slots = slots;
    this.socket = socket;
    this.share = account.adminShare();
  }

  CompletableFuture<Void> answer(Frame request, Supplier<BrokerAdmin> admin) {
    AdminCall call = AdminCall.of(request);
    if (call != null && call.isTransfer()) {
      if (!slots.transfers.tryAcquire()) {
        throw new BrokerException(
            BrokerException.Reason.NO_ROOM,
            MAX_TRANSFERS + " moves, retries or backups are running already. Wait for one to end.");
      }
      return start(request, admin, Pool.LONG_ADMIN, false)
          .whenComplete((nothing, thrown) -> slots.transfers.release());
    }
    boolean listing = call != null && call.isListing();
    return slotIn(answers)
        .thenCompose(
            slot ->
                call == null || !call.mayRunLong()
                    ? start(request, admin, Pool.ADMIN, listing)
                    : slotIn(slots.others)
                        .thenCompose(thread -> start(request, admin, Pool.LONG_ADMIN, listing))
                        .whenComplete((nothing, thrown) -> slots.others.release(1)))
        .whenComplete((nothing, thrown) -> socket.out().whenWritten(() -> answers.release(1)));
  }

  private static CompletableFuture<Void> slotIn(ByteBudget budget) {
    var slot = new CompletableFuture<Void>();
    if (budget.acquire(1, () -> slot.complete(null))) {
      slot.complete(null);
    }
    return slot;
  }

  /** Only a listing waits for room, so that a long purge or backup holds none. */
  private CompletableFuture<Void> start(
      Frame request, Supplier<BrokerAdmin> admin, Pool pool, boolean listing) {
    return listing
        ? share
            .acquire(LISTING_BYTES)
            .thenRunAsync(() -> serve(request, admin, LISTING_BYTES), threads.pool(pool))
        : CompletableFuture.runAsync(() -> serve(request, admin, 0), threads.pool(pool));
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
