package io.spillway.replication;

import io.spillway.broker.log.CommitLog;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import java.util.List;

/**
 * The commit log of a leader. Its store hands each append to the {@link Proposer}, and takes it for
 * durable once a majority has it on disk.
 */
record ReplicatedCommitLog(CommitLog store, Proposer proposer, LeaderLease lease)
    implements CommitLog {
  @Override
  public Completion commit(List<Command> commands) {
    return store.commit(commands);
  }

  @Override
  public Completion commit(MessageStore.Change change) {
    return store.commit(change);
  }

  @Override
  public void commitReturns(List<Command> returns) {
    store.commitReturns(returns);
  }

  @Override
  public Completion barrier() {
    return store.barrier();
  }

  @Override
  public void sync() {
    store.sync();
  }

  @Override
  public void confirmLeadership() {
    proposer.confirm();
  }

  @Override
  public void awaitLease() {
    // A slow majority gives a lease that is over when it begins, so this does not wait for one. The
    // entry itself shows that nobody else was leading when the message was taken.
    if (!lease.isHeld()) {
      proposer.confirm();
    }
  }

  @Override
  public void checkWritable() {
    store.checkWritable();
  }
}
