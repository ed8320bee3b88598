package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to one {@link Op#BROWSE}. It runs on its session's lane, on a worker. */
final class ServedPage {
  private final ServedSession session;
  private final Frame request;
  private final Address queue;
  private final @Nullable String selector;
  private final long fromKey;
  private final LoanCharges charges;
  private long refusedBytes;

  ServedPage(ServedSession session, Frame request) {
    this.session = session;
    this.request = request;
    this.queue = request.readAddress();
    this.selector = request.readTextOrNull();
    this.fromKey = request.readLong();
    this.charges = new LoanCharges(session.connection.loans);
  }

  /** The first page waits for what is on loan, so that a browser sees what a receive would. */
  @SuppressWarnings("FutureReturnValueIgnored") // The lane's guard deals with failures.
  void start() {
    StateAccount state = session.connection.state;
    long stateBytes = StateAccount.CONSUMER_BYTES + StateAccount.costOf(selector);
    Runnable page =
        () -> {
          try {
            Answers.answer(session.handler, request, reply -> send());
          } finally {
            state.release(stateBytes);
          }
        };
    try {
      if (fromKey == 0) {
        state
            .open(stateBytes, () -> session.host().recallLoans(queue))
            .thenRun(() -> session.executor.executeLengthy(page));
      } else {
        state.open(stateBytes, () -> page).run();
      }
    } catch (BrokerException e) {
      Answers.refuse(session.handler, request, e);
    }
  }

  private void send() {
    try {
      long bytes = 0;
      for (Delivery delivery : read()) {
        session.handler.out.add(FrameWriter.answering(request, Op.ITEM).putDelivery(delivery));
        bytes += delivery.message().size();
      }
      charges.lent(bytes);
    } finally {
      charges.settleAll();
    }
  }

  private List<Delivery> read() {
    while (true) {
      refusedBytes = 0;
      List<Delivery> page = session.host().browse(queue, selector, fromKey, this::admit);
      if (refusedBytes == 0) {
        return page;
      }
      long cost = LoanCharges.costOf(refusedBytes);
      session.connection.loans.shareFor(cost).acquire(cost);
      charges.reserved(cost);
    }
  }

  private boolean admit(long bytes) {
    refusedBytes = bytes == 0 || charges.tryReserve(bytes) ? 0 : bytes;
    return refusedBytes == 0;
  }
}
