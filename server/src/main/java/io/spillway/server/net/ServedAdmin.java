package io.spillway.server.net;

import io.spillway.admin.BrokerAdmin;
import io.spillway.wire.AdminCalls;
import io.spillway.wire.Frame;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One connection's calls of the admin interface, each on a worker of its own. */
final class ServedAdmin {
  /** An answer can be megabytes, so only a few may be in the making or waiting to be read. */
  private static final int MAX_ANSWERS = 4;

  private final Peer peer;
  private final Semaphore answers = new Semaphore(MAX_ANSWERS, true);

  ServedAdmin(Peer peer) {
    this.peer = peer;
  }

  void answer(Frame request, @Nullable String user) {
    answers.acquireUninterruptibly();
    try {
      if (!peer.hasHungUp()) {
        BrokerAdmin admin = peer.commons.broker.adminAs(user);
        Answers.answer(peer, request, reply -> reply.payload(AdminCalls.serve(request, admin)));
      }
    } finally {
      if (peer.hasHungUp()) {
        answers.release();
      } else {
        peer.out.whenWritten(answers::release);
      }
    }
  }
}
