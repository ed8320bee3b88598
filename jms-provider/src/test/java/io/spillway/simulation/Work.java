package io.spillway.simulation;

import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.List;

/** What a session or an XA branch has sent and received, and not yet settled. */
final class Work {
  /** A message, and the queues that it was routed to when it was sent. */
  record Sent(EncodedMessage message, List<ModelQueue> queues) {}

  enum Stage {
    OPEN,
    PREPARING,
    PREPARED,
    COMMITTING,
    ROLLING_BACK
  }

  final List<Sent> sends = new ArrayList<>();
  final List<Copy> receipts = new ArrayList<>();

  Stage stage = Stage.OPEN;

  /** The outcome of its commit, once that has begun. */
  Outcome commit;

  /** Whether it was a prepared branch at an orderly close. */
  boolean metClose;

  static Work receiving(Copy copy) {
    var work = new Work();
    work.receipts.add(copy);
    return work;
  }
}
