package io.spillway.server.net;

import io.spillway.admin.BrokerAdmin;
import io.spillway.link.BrokerException;
import io.spillway.wire.AdminCall;
import io.spillway.wire.Frame;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One connection's calls of the admin interface, each on a worker of its own. */
final class ServedAdmin {
  /** An answer can be megabytes, so only a few may be in the making or waiting to be read. */
  private static final int MAX_ANSWERS = 4;

  /** What is set aside for a listing, whose size is known only once it has been made. */
  private static final int LISTING_BYTES = 4 << 20;

  private final ConnectionHandler handler;
  private final LoanAccount.Share share;
  private final Semaphore answers = new Semaphore(MAX_ANSWERS, true);

  ServedAdmin(ConnectionHandler handler, LoanAccount account) {
    this.handler = handler;
    this.share = account.admin;
  }

  void answer(Frame request, @Nullable String user) {
    answers.acquireUninterruptibly();
    try {
      if (!handler.hasHungUp()) {
        serve(request, handler.resources.broker.adminAs(user));
      }
    } catch (BrokerException e) {
      Answers.refuse(handler, request, e);
    } finally {
      if (handler.hasHungUp()) {
        answers.release();
      } else {
        handler.out.whenWritten(answers::release);
      }
    }
  }

  /** Only listings wait for room, so that a long purge or backup holds none. */
  private void serve(Frame request, BrokerAdmin admin) {
    long heldBytes = 0;
    AdminCall call = AdminCall.of(request);
    if (call != null && call.isListing()) {
      share.acquire(LISTING_BYTES);
      heldBytes = LISTING_BYTES;
    }
    try {
      byte[] outcome = AdminCall.serve(request, admin);
      share.release(heldBytes - outcome.length);
      heldBytes = outcome.length;
      Answers.answer(handler, request, reply -> reply.payload(outcome));
    } finally {
      share.releaseOnceWritten(heldBytes);
    }
  }
}
