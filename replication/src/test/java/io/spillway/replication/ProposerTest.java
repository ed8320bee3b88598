package io.spillway.replication;

import static io.spillway.replication.TestCluster.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.log.CommitLog;
import io.spillway.broker.log.LocalCommitLog;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Platform;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A leader's real store and commit log, over a majority that answers only when a test lets it. */
class ProposerTest implements Proposer.Majority {
  private static final Duration ELECTION_TIMEOUT = Duration.ofHours(1);

  private final Semaphore answers = new Semaphore(0);
  private final BlockingQueue<LogEntry> proposed = new LinkedBlockingQueue<>();
  private final AtomicLong pausedNanos = new AtomicLong();
  private final LeaderLease lease =
      new LeaderLease(() -> ELECTION_TIMEOUT, () -> System.nanoTime() + pausedNanos.get());
  private final Proposer proposer = new Proposer(1, this, lease, ELECTION_TIMEOUT);
  private StoreOptions options;
  private MessageStore store;
  private CommitLog log;

  @BeforeEach
  void open(@TempDir Path directory) throws InterruptedException {
    options = StoreOptions.durable(directory, 64 << 10, 256);
    store = MessageStore.open(Platform.system(), options, DiskLimits.NONE, proposer);
    log = new ReplicatedCommitLog(new LocalCommitLog(store), proposer, lease);
    proposed.take();
    answers.release();
    awaitThat("the first lease", lease::isHeld);
  }

  @AfterEach
  void close() {
    proposer.end();
    answers.release(1000);
    store.close();
  }

  @Override
  public void keep(List<BodyPointer> bodies, long append) {}

  @Override
  public void commit(LogEntry entry) {
    proposed.add(entry);
    answers.acquireUninterruptibly();
  }

  @Override
  public void lost(Throwable cause) {
    proposer.end();
  }

  private Completion define(long id) {
    return log.commit(List.of(new DefineCommand(id, ByteBuffer.allocate(1))));
  }

  private void reopen() {
    store.close();
    store = MessageStore.open(Platform.system(), options, DiskLimits.NONE);
  }

  @Test
  void appendsThatGatherDuringOneEntryShareTheNext() throws InterruptedException {
    Completion first = define(1);
    assertThat(proposed.take().appends()).isEqualTo(1);
    define(2);
    Completion last = define(3);
    assertThat(first.isDone()).isFalse();

    answers.release(2);
    last.await();

    assertThat(proposed.take().appends()).isEqualTo(2);
  }

  @Test
  void whatNoMajorityHasNeverReachesTheJournal() throws InterruptedException {
    answers.release();
    define(1).await();
    store.syncJournal();
    proposed.take();
    Completion doubtful = define(2);
    CompletableFuture<Void> sync = CompletableFuture.runAsync(store::syncJournal);
    proposed.take();

    proposer.end();

    assertThatThrownBy(sync::join).hasCauseInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(store::syncJournal).isInstanceOf(UncheckedIOException.class);
    assertThatThrownBy(doubtful::awaitWritten)
        .isInstanceOfSatisfying(
            BrokerException.class,
            e -> assertThat(e.reason()).isEqualTo(BrokerException.Reason.OUTCOME_UNKNOWN));
    reopen();
    assertThat(store.lastAppend()).isEqualTo(1);
    assertThat(store.queues()).hasSize(1);
  }

  @Test
  void aLeaderThatWakesFromAPauseDeliversOnlyIfAMajorityStillAnswers() throws InterruptedException {
    log.awaitLease();
    assertThat(proposed).isEmpty();

    pausedNanos.set(ELECTION_TIMEOUT.toNanos() / 5 * 4);
    CompletableFuture<Void> delivery = CompletableFuture.runAsync(log::awaitLease);
    proposed.take();
    proposer.end();

    assertThatThrownBy(delivery::join).hasMessageContaining("no longer leads");
  }

  @Test
  void anEntryThatWasAlreadyUnderWayDoesNotConfirmTheLeader() throws InterruptedException {
    define(1);
    proposed.take();
    var confirmed = new CompletableFuture<Void>();
    Thread asking =
        Threads.start(
            "asking",
            () -> {
              log.confirmLeadership();
              confirmed.complete(null);
            });
    awaitThat("it to wait", () -> asking.getState() == Thread.State.WAITING);

    answers.release();
    proposed.take();
    assertThat(confirmed).isNotDone();
    answers.release();
    confirmed.join();
  }

  @Test
  void theNumberOfTheLastAppendOutlivesItsSegmentAndTheIndex() {
    answers.release(1000);
    for (int round = 0; round < 10; round++) {
      log.commit(List.of(new DefineCommand(1, ByteBuffer.allocate(60_000))));
    }
    log.commit(List.of(new DeleteCommand(1))).await();
    store.seal();
    reopen();
    store.seal();
    store.close();
    new TestFiles(options.indexDirectory()).reversed().forEach(TestFiles::delete);

    reopen();

    assertThat(new TestFiles(options.journalDirectory()).matching(".*\\.log")).hasSize(1);
    assertThat(store.lastAppend()).isEqualTo(11);
  }
}
