package io.spillway.broker.log;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.store.MessageStore;
import io.spillway.store.command.Command;
import java.io.UncheckedIOException;
import java.util.List;

/** The commit log of a single broker, which is the journal of a message store on its own disk. */
public record LocalCommitLog(MessageStore store) implements CommitLog {
  @Override
  public Completion commit(List<Command> commands) {
    return new Commit(store, store.submit(commands));
  }

  @Override
  public Completion commit(MessageStore.Change change) {
    return new Commit(store, store.submit(change));
  }

  @Override
  public void commitReturns(List<Command> returns) {
    store.submitReturns(returns);
  }

  @Override
  public Completion barrier() {
    return new Commit(store, store.end());
  }

  @Override
  public void sync() {
    store.await(store.end());
  }

  @Override
  public void checkWritable() {
    store.checkWritable();
  }

  private record Commit(MessageStore store, long endPosition) implements Completion {
    @Override
    public boolean isDone() {
      return store.isSynced(endPosition);
    }

    @Override
    public void await() {
      try {
        store.await(endPosition);
      } catch (UncheckedIOException e) {
        throw outcomeUnknown(e);
      }
    }

    @Override
    public void awaitWritten() {
      try {
        store.awaitWritten(endPosition);
      } catch (UncheckedIOException e) {
        throw outcomeUnknown(e);
      }
    }

    private static BrokerException outcomeUnknown(UncheckedIOException cause) {
      return new BrokerException(
          BrokerException.Reason.OUTCOME_UNKNOWN,
          "It is not known whether this reached the disk. " + cause.getMessage(),
          cause);
    }
  }
}
