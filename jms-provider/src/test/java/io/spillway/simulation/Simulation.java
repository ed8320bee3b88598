package io.spillway.simulation;

import static io.spillway.simulation.Model.require;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.DiskFile;
import io.spillway.simulation.Coverage.Event;
import io.spillway.simulation.Interference.Operation;
import io.spillway.simulation.Interference.Verdict;
import io.spillway.simulation.Reconciliation.Ending;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;

/** The history of one data directory through many processes, all of which follows from a seed. */
final class Simulation {
  private static final int LIVES = 150;
  private static final int MAX_CALLS_PER_LIFE = 150;

  /** Garbage that reclaim leaves, spare files and the segment being written. */
  private static final int SLACK_SEGMENTS = 8;

  private static final int RESERVE_BYTES = 4 << 20;

  private final long seed;
  private final Faults.Kind kind;
  private final Coverage coverage;
  private final SplittableRandom random;
  private final Machine machine;
  private final Faults faults;
  private final Model model;
  private final Traffic traffic;
  private final BrokerSettings settings;
  private final int backlog;
  private final FailoverClient failover = new FailoverClient();
  private Interference sabotage = Interference.NONE;
  private Ending ending = Ending.CRASH;
  private Path lastTouched = Machine.DATA;

  /** Whether a checkpoint has been completed, so that a restart has no cause to rebuild. */
  private boolean hasIndex;

  Simulation(long seed, Faults.Kind kind, Coverage coverage) {
    this.seed = seed;
    this.kind = kind;
    this.coverage = coverage;
    random = new SplittableRandom(seed);
    machine = new Machine(new SimulatedDisk(random.nextLong()));
    faults = new Faults(random.split(), kind);
    int redeliveryDelayMillis = pick(0, 0, 40);
    model = new Model(machine.clock, redeliveryDelayMillis, faults::hasSpillFailed);
    backlog = pick(8, 8, 30, 30, 30, 30, 30, 300);
    traffic =
        new Traffic(
            random.split(), machine.clock, model, backlog > 100 ? 300 : pick(1000, 4000, 8000));
    boolean secondManager = random.nextInt(3) > 0;
    if (secondManager) {
      machine.disk.createDirectories(Machine.BULK);
    }
    settings =
        Machine.settings(
            String.join(
                "&",
                "diskFloor=" + (kind == Faults.Kind.NO_SPACE ? "4MB" : "16KB"),
                "memoryLimit=" + pick(16, 128, 1024) + "KB",
                "highWatermark=" + pick(2, 10, 1000),
                "largeTransactionMessages=" + pick(2, 4, 100),
                "bodyFileThreshold=" + (seed % 4 == 3 ? 500 : pick(1, 4)) + "KB",
                secondManager ? Machine.SECOND_MANAGER : "ioManager.default.threads=1",
                "redeliveryDelay=" + redeliveryDelayMillis,
                "maxDeliveries=" + Model.MAX_DELIVERIES,
                "destination." + Model.TOPIC.name() + ".maxDeliveries=unlimited",
                "duplicateIdWindow=16&transactionTimeout=1d"));
  }

  private int pick(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Makes the disk break a promise, as if the broker had left out a step. */
  Simulation sabotagedBy(Function<SimulatedDisk, Interference> saboteur) {
    sabotage = saboteur.apply(machine.disk);
    return this;
  }

  /** Runs the whole history, and throws an error that names the seed if a promise is broken. */
  void run() {
    int life = 0;
    try (var log = new CapturedLog()) {
      try {
        for (; life < LIVES; life++) {
          live();
          String logged = log.take();
          require(
              faults.hasFailed() || !logged.contains("ERROR"), "An error was logged: %s", logged);
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "%s%nThis was process %s. Replay it with -Dsimulation.seed=%s -Dsimulation.fault=%s%n%s"
                .formatted(e.getMessage(), life, seed, kind, log.take()),
            e);
      }
    }
  }

  /** Starts a process, checks what it recovered, and works until it ends. */
  private void live() {
    if (random.nextInt(100) == 0 && !faults.isFull()) {
      machine.deleteIndex();
      hasIndex = false;
      coverage.add(Event.INDEX_DELETED);
    }
    if (kind == Faults.Kind.NO_SPACE) {
      topUpReserves();
    }
    Machine found = machine.copy();
    coverage.addContentsOf(found);
    faults.arm();
    machine.disk.interfere(sabotage.or(faults).or(this::observe));
    boolean started = false;
    try {
      Broker broker = machine.start(settings, this::excuse);
      started = true;
      audit(found);
      work(broker);
    } catch (Crash e) {
      noteCrash(started);
    } catch (BrokerException | XAException e) {
      excuse(e);
    }
    if (!started && ending == Ending.ORDERLY) {
      ending = Ending.NEARLY_ORDERLY;
    }
    if (faults.hasFailed()) {
      coverage.add(Event.FAULT);
    }
    model.endProcess(faults.hasFailed());
    machine.disk.interfere(Interference.NONE);
    if (random.nextInt(6) == 0) {
      machine.disk.kill();
      coverage.add(Event.KILL);
    } else {
      machine.disk.cutPower();
      coverage.add(Event.POWER_CUT);
    }
  }

  /**
   * Leaves a reserve just short of the floor, as a run with a higher floor would. On the full
   * volume sends are then refused, and all else draws on the reserve. The model does not know what
   * is given up further down, which {@link DiskFloorTest} covers.
   */
  private void topUpReserves() {
    machine.disk.leaveFree(Long.MAX_VALUE);
    machine.disk.createDirectories(Machine.DATA);
    topUpReserve(Machine.DATA);
    if (machine.disk.exists(Machine.BULK.resolve("spill"))) { // A start has taken it into use.
      topUpReserve(Machine.BULK);
    }
    if (faults.isFull()) {
      machine.disk.leaveFree(0);
    }
  }

  private void topUpReserve(Path directory) {
    try (DiskFile reserve = machine.disk.open(directory.resolve("reserve"))) {
      int missing = (int) (RESERVE_BYTES - reserve.size());
      reserve.write(reserve.size(), new byte[missing], 0, missing);
      reserve.sync();
    }
    machine.disk.syncDirectory(directory);
  }

  private void excuse(Exception failure) {
    if (!faults.hasFailed()) {
      throw new AssertionError("The broker failed for no cause: " + failure.getMessage(), failure);
    }
  }

  private void audit(Machine found) {
    long decisions = random.nextLong();
    Machine withoutIndex = random.nextInt(25) == 0 ? found.copy() : null;
    Audit audit = Audit.of(found, decisions);
    if (withoutIndex != null) {
      withoutIndex.deleteIndex();
      coverage.add(Event.INDEX_DELETED);
      Audit rebuilt = Audit.of(withoutIndex, decisions);
      require(rebuilt.equals(audit), "A rebuild gives%n%s%nin place of%n%s", rebuilt, audit);
    }
    new Reconciliation(model, audit).check(ending, machine.disk.exists(Machine.BULK));
    model.branches.keySet().forEach(number -> coverage.add(Event.BRANCH_RECOVERED));
    ending = Ending.CRASH;
  }

  private void work(Broker broker) throws XAException {
    var workload = new Workload(broker, random, model, traffic, faults, failover, backlog);
    int diligence = pick(0, 3, 10); // How well the background keeps up, in tenths.
    boolean closing = random.nextInt(6) == 0;
    for (int calls = random.nextInt(closing ? 30 : MAX_CALLS_PER_LIFE); calls > 0; calls--) {
      varySpace();
      workload.step();
      coverage.add(Event.CALL);
      machine.clock.advance(Duration.ofMillis(random.nextInt(3)));
      if (random.nextInt(10) < diligence) {
        machine.background().stepOne(random);
      }
      switch (random.nextInt(100)) {
        case 0 -> rest(broker, workload);
        case 1, 2 -> pass(Duration.ofMillis(10));
        case 3 -> pass(Duration.ofMillis(10 + random.nextInt(3000)));
        default -> {}
      }
    }
    if (closing) {
      close(broker, workload);
    }
  }

  /** What nobody waited for must be on disk within ten milliseconds and a sync. */
  private void pass(Duration time) {
    machine.background().pass(time);
    if (!faults.hasFailed()) {
      model.confirmAll();
    }
  }

  private void rest(Broker broker, Workload workload) {
    machine.background().rest();
    if (faults.hasFailed() || faults.isFull()) {
      return;
    }
    model.confirmAll();
    for (String name : Model.QUEUES) {
      long depth = broker.statistics(name).depth();
      int expected = model.queues.get(name).copies.size();
      require(depth == expected, "Queue %s counts %s messages and not %s", name, depth, expected);
    }
    long bound =
        2 * (model.liveBytes() + workload.uncommitted().mapToLong(EncodedMessage::size).sum())
            + SLACK_SEGMENTS * Machine.SEGMENT_BYTES;
    for (Path directory : List.of(Machine.JOURNAL, Machine.INDEX, Machine.SPILL)) {
      long used = machine.disk.allocatedBytes(directory);
      require(used <= bound, "%s takes %s bytes, and may take %s", directory, used, bound);
    }
    long large =
        Stream.of(model.liveMessages(), workload.uncommitted(), workload.unsettled())
            .flatMap(messages -> messages)
            .distinct()
            .filter(message -> message.bodyLength() > settings.bodyFileThreshold())
            .count();
    int files = machine.bodyFiles().size();
    require(files <= large, "There are %s body files for %s large messages", files, large);
    coverage.add(Event.DISK_USE_CHECKED);
    if (kind == Faults.Kind.NO_SPACE) {
      faults.setFull(true);
      coverage.add(Event.FAULT);
    }
  }

  private void varySpace() {
    if (faults.isFull() && random.nextInt(60) == 0) {
      faults.setFull(false);
      machine.disk.leaveFree(Long.MAX_VALUE);
    } else if (faults.isFull()) {
      machine.disk.leaveFree(0);
    }
  }

  private void close(Broker broker, Workload workload) throws XAException {
    workload.close();
    pass(Duration.ofMillis(10));
    if (faults.hasFailed() || faults.isFull()) {
      return;
    }
    ending = Ending.NEARLY_ORDERLY;
    faults.hasten();
    broker.close();
    if (!faults.hasFailed()) {
      ending = Ending.ORDERLY;
      coverage.add(Event.ORDERLY_CLOSE);
    }
  }

  /** Sees each operation that goes ahead. */
  private Verdict observe(Operation operation, Path path) {
    lastTouched = operation == Operation.READ ? lastTouched : path;
    if (path.equals(Machine.PAGES) && operation == Operation.SYNC) {
      hasIndex = true;
      coverage.add(Event.CHECKPOINT);
    } else if (path.equals(Machine.PAGES) && operation == Operation.DELETE) {
      // A rebuild would hide a broken double write.
      require(
          !hasIndex || (kind == Faults.Kind.FAILED_READ && faults.hasFailed()),
          "The index was rebuilt for no cause");
      hasIndex = false;
    } else if (Machine.isSegment(path) && operation == Operation.DELETE) {
      coverage.add(Event.SEGMENT_FREED);
    } else if (Machine.isSegment(path) && operation == Operation.RENAME) {
      coverage.add(Event.SEGMENT_RECYCLED);
    } else if (Machine.isOfBodies(path)) {
      observeBody(operation, path);
    }
    return Verdict.PROCEED;
  }

  private void observeBody(Operation operation, Path path) {
    switch (operation) {
      case SYNC ->
          coverage.add(
              path.startsWith(Machine.BULK) ? Event.BODY_ON_SECOND_MANAGER : Event.BODY_SYNCED);
      case DELETE -> coverage.add(Event.BODY_DELETED);
      case RENAME -> coverage.add(Event.BODY_RECYCLED);
      default -> {}
    }
  }

  private void noteCrash(boolean started) {
    if (!started) {
      coverage.add(Event.CRASH_IN_RECOVERY);
    } else if (ending == Ending.NEARLY_ORDERLY) {
      coverage.add(Event.CRASH_IN_CLOSE);
    } else if (Machine.isOfBodies(lastTouched)) {
      coverage.add(Event.CRASH_IN_BODY_FILE);
    } else if (lastTouched.startsWith(Machine.INDEX)) {
      coverage.add(Event.CRASH_IN_CHECKPOINT);
    } else if (lastTouched.startsWith(Machine.JOURNAL) && !Machine.isSegment(lastTouched)) {
      coverage.add(Event.CRASH_IN_ROLL_OR_RECLAIM);
    }
  }
}
