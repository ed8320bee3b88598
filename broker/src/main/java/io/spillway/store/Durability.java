package io.spillway.store;

import io.spillway.journal.Journal;

/** What makes a store's submissions durable. Each has a ticket, and tickets only grow. */
sealed interface Durability {
  /** Returns the ticket of the last submission. */
  long last();

  /** Returns the ticket up to which all are durable. */
  long durable();

  void await(long ticket);

  /** Returns once a submission would survive the death of this process. */
  void awaitWritten(long ticket);

  /** Tells whether submissions fail only because another node leads now. */
  boolean isDeposed();

  /** A sync of the journal does. A ticket is a position in it. */
  record OnDisk(Journal journal) implements Durability {
    @Override
    public long last() {
      return journal.end();
    }

    @Override
    public long durable() {
      return journal.synced();
    }

    @Override
    public void await(long position) {
      journal.sync(position);
    }

    @Override
    public void awaitWritten(long position) {
      journal.writeUpTo(position);
    }

    @Override
    public boolean isDeposed() {
      return false;
    }
  }

  /** A majority of a cluster does. A ticket is the number of an append. */
  record OnMajority(Replicator replicator, AppendNumbers numbers) implements Durability {
    @Override
    public long last() {
      return numbers.last();
    }

    @Override
    public long durable() {
      return replicator.committed();
    }

    @Override
    public void await(long number) {
      replicator.await(number);
    }

    /** Nothing less than a commit outlives a leader. */
    @Override
    public void awaitWritten(long number) {
      replicator.await(number);
    }

    @Override
    public boolean isDeposed() {
      return replicator.hasEnded();
    }
  }
}
