package io.spillway.server.soak;

import io.spillway.server.soak.Event.Received;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;

/** Sends and receipts that take effect together. The ledger hears of none that is abandoned. */
record UnitOfWork(long id, List<Sent> sent, List<Received> received) {
  /** The call that makes them take effect. */
  interface Commit {
    void call() throws JMSException;
  }

  UnitOfWork(Workload workload) {
    this(workload.nextId(), new ArrayList<>(), new ArrayList<>());
  }

  void attempt() {
    new Event.Attempt(id, sent, received).report();
  }

  void conclude(boolean committed) {
    new Event.Outcome(id, committed).report();
  }

  void commit(Commit commit) throws JMSException {
    attempt();
    try {
      commit.call();
    } catch (TransactionRolledBackException | ResourceAllocationException e) {
      conclude(false);
      throw e;
    }
    conclude(true);
  }
}
