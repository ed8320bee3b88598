package io.spillway.simulation;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;

/** Picks the moment of each process's crash and of its other fault, and says what that excuses. */
final class Faults implements Interference {
  /** What goes wrong besides crashes, at most once in the life of each process. */
  enum Kind {
    NONE(),
    /** A write stops part of the way, or a file cannot be created, renamed or deleted. */
    FAILED_WRITE(
        Operation.WRITE, Operation.CREATE, Operation.TRUNCATE, Operation.RENAME, Operation.DELETE),
    FAILED_SYNC(Operation.SYNC, Operation.SYNC_DIRECTORY),
    FAILED_READ(Operation.READ),
    /** Another program takes every free byte, and for a while each one that comes free. */
    NO_SPACE();

    private final Set<Operation> operations;

    Kind(Operation... operations) {
      this.operations = Set.of(operations);
    }
  }

  interface XaCall {
    void run() throws XAException;
  }

  /** Fires at one of the next operations of some sort. */
  private static final class Fuse {
    private final BiPredicate<Operation, Path> counts;
    private int remaining;

    Fuse(int length, BiPredicate<Operation, Path> counts) {
      this.remaining = length;
      this.counts = counts;
    }

    boolean burnsOut(Operation operation, Path path) {
      return counts.test(operation, path) && remaining-- == 0;
    }
  }

  private static final Fuse NEVER = new Fuse(0, (operation, path) -> false);

  private final SplittableRandom random;
  private final Kind kind;
  private Fuse crash = NEVER;
  private Fuse failure = NEVER;
  private boolean full;
  private Path failedPath;
  private boolean syncFailed;
  private boolean givingBack;

  Faults(SplittableRandom random, Kind kind) {
    this.random = random;
    this.kind = kind;
  }

  /** Lights the fuses for a new process. */
  void arm() {
    failedPath = null;
    syncFailed = false;
    givingBack = false;
    // Nearly all operations are appends, so the rarer sorts get fuses of their own.
    crash =
        switch (random.nextInt(10)) {
          case 0 -> fuse(12, (operation, path) -> true);
          case 1, 2 -> fuse(24, (operation, path) -> path.startsWith(Machine.INDEX));
          case 3, 4 ->
              fuse(
                  12,
                  (operation, path) ->
                      path.startsWith(Machine.JOURNAL)
                          && (!Machine.isSegment(path)
                              || (operation != Operation.WRITE && operation != Operation.SYNC)));
          case 5 -> fuse(24, (operation, path) -> Machine.isOfBodies(path));
          default -> fuse(kind == Kind.NONE ? 100 : 300, (operation, path) -> true);
        };
    Path place =
        List.of(Machine.DATA.getRoot(), Machine.DATA, Machine.INDEX).get(random.nextInt(3));
    failure =
        new Fuse(
            random.nextInt(place == Machine.INDEX ? 30 : 100),
            (operation, path) -> kind.operations.contains(operation) && path.startsWith(place));
  }

  /** Moves the crash to within the next few operations, or just after them. */
  void hasten() {
    crash = fuse(60, (operation, path) -> true);
  }

  private Fuse fuse(int longest, BiPredicate<Operation, Path> counts) {
    return new Fuse(
        random.nextInt(longest),
        (operation, path) -> operation != Operation.READ && counts.test(operation, path));
  }

  @Override
  public Verdict on(Operation operation, Path path) {
    Model.require(
        !(syncFailed
            && operation == Operation.SYNC
            && path.equals(failedPath)
            && Machine.isSegment(path)),
        "A failed sync of %s was retried",
        path);
    if (crash.burnsOut(operation, path)) {
      return Verdict.CRASH;
    }
    boolean spared = givingBack && operation == Operation.READ && !path.startsWith(Machine.INDEX);
    if (spared || !failure.burnsOut(operation, path)) {
      return Verdict.PROCEED;
    }
    failedPath = path;
    syncFailed = operation == Operation.SYNC;
    return Verdict.FAIL;
  }

  /** Tells whether an operation has failed in this process, so that its calls may fail too. */
  boolean hasFailed() {
    return failedPath != null;
  }

  /** Tells whether non-persistent messages may be held up, until the spill files work again. */
  boolean hasSpillFailed() {
    return hasFailed()
        && Stream.of(Machine.SPILL, Machine.BULK.resolve("spill"), Machine.DATA.resolve("managers"))
            .anyMatch(failedPath::startsWith);
  }

  /**
   * Notes that messages are being given back, when none of their reads fails. One that cannot be
   * read goes back with no delay and no move, and the model could not tell which that was.
   */
  void beginGivingBack() {
    givingBack = true;
  }

  /** Ends the process if the journal has stopped, since the rest then waits for a restart. */
  void endGivingBack() {
    givingBack = false;
    if (kind == Kind.FAILED_SYNC && hasFailed() && failedPath.startsWith(Machine.JOURNAL)) {
      throw new BrokerException(BrokerException.Reason.UNAVAILABLE, "A rollback may be held up.");
    }
  }

  boolean isFull() {
    return full;
  }

  void setFull(boolean isFull) {
    full = isFull;
  }

  /** Sends, and returns null if that was refused for lack of room, with good cause. */
  Completion unlessFull(Supplier<Completion> send) {
    try {
      return send.get();
    } catch (BrokerException e) {
      if (e.reason() == BrokerException.Reason.NO_ROOM && full) {
        return null;
      }
      throw e;
    }
  }

  /** Waits for some work. If a write failed, its outcome is unknown until that has been retried. */
  void await(Completion completion) {
    try {
      completion.await();
    } catch (BrokerException e) {
      Model.require(
          e.reason() == BrokerException.Reason.OUTCOME_UNKNOWN,
          "A waiter was told %s: %s",
          e.reason(),
          e);
      if (kind != Kind.FAILED_WRITE || !hasFailed()) {
        throw e;
      }
      try {
        completion.await();
      } catch (BrokerException again) {
        throw new AssertionError("One failed write stopped the journal", again);
      }
    }
  }

  /** Makes a call again, as a transaction manager does, if a failed write left it in doubt. */
  void untilKnown(XaCall call) throws XAException {
    try {
      call.run();
    } catch (XAException e) {
      if (kind != Kind.FAILED_WRITE || !hasFailed() || e.errorCode != XAException.XAER_RMFAIL) {
        throw e;
      }
      call.run();
    }
  }
}
