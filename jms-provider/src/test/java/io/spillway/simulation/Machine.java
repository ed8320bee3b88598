package io.spillway.simulation;

import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.config.BrokerUrl;
import io.spillway.platform.Platform;
import io.spillway.store.body.BodyFiles;
import io.spillway.testing.TestClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A simulated disk and clock, on which one broker process after another runs. */
final class Machine {
  /** At the root, or the number of directories to create would shift every seed's crashes. */
  static final Path DATA = Path.of("/simulated").toAbsolutePath();

  static final Path JOURNAL = DATA.resolve("journal");
  static final Path INDEX = DATA.resolve("index");
  static final Path SPILL = DATA.resolve("spill");
  static final Path PAGES = INDEX.resolve("index.pages");
  static final Path BACKUP = INDEX.resolve("index.backup");
  static final Path BODIES = DATA.resolve("bodies");

  /** The directory of a second I/O manager, which {@link #SECOND_MANAGER} declares. */
  static final Path BULK = Path.of("/bulk").toAbsolutePath();

  static final String SECOND_MANAGER =
      "ioManager.bulk.dir=/bulk&ioManager.bulk.stallTimeout=never"
          + "&destination.b.ioManager=bulk&destination.topic.ioManager=bulk";

  static final int SEGMENT_BYTES = 64 << 10;

  final SimulatedDisk disk;
  final TestClock clock = new TestClock();
  private SplittableRandom secrets = new SplittableRandom(0);
  private SteppedScheduler scheduler;

  Machine(SimulatedDisk disk) {
    this.disk = disk;
  }

  /** Returns settings as in a URL, with the smallest files and no waiting. */
  static BrokerSettings settings(String options) {
    return BrokerUrl.parse(
            "vm://simulated?sendTimeout=0&journalFileSize=64KB&spillFileSize=64KB&" + options)
        .settings()
        .with("dataDir", DATA.toString())
        .broker("simulated");
  }

  /** Starts a broker. The one before it, if any, never takes another step. */
  Broker start(BrokerSettings settings, Consumer<RuntimeException> onBackgroundFailure) {
    scheduler = new SteppedScheduler(clock, onBackgroundFailure);
    return Broker.open(new Platform(disk, clock, scheduler, secrets::nextLong), settings);
  }

  SteppedScheduler background() {
    return scheduler;
  }

  /** Returns another machine, with the same files and the same time. */
  Machine copy() {
    var copy = new Machine(disk.copy());
    copy.secrets = secrets.split();
    copy.clock.advance(Duration.ofMillis(clock.millis() - copy.clock.millis()));
    return copy;
  }

  void deleteIndex() {
    if (disk.exists(INDEX)) {
      disk.list(INDEX).forEach(name -> disk.delete(INDEX.resolve(name)));
      disk.syncDirectory(INDEX);
    }
  }

  /** Returns the journal's segments, oldest first. */
  List<Path> segments() {
    return disk.list(JOURNAL).stream().map(JOURNAL::resolve).filter(Machine::isSegment).toList();
  }

  /** Returns the ids that the files in all managers' folders of bodies are named for. */
  Set<UUID> bodyFiles() {
    return Stream.of(DATA, BULK)
        .flatMap(directory -> disk.list(directory.resolve(BodyFiles.FOLDER)).stream())
        .map(BodyFiles::idOf)
        .collect(Collectors.toSet());
  }

  /** Tells whether {@link #SECOND_MANAGER} has a queue, topic or subscription of the model. */
  static boolean isOfSecondManager(String name) {
    return name.equals("b") || !Model.QUEUES.contains(name);
  }

  /** Tells whether a path is a folder of bodies, or lies in one. */
  static boolean isOfBodies(Path path) {
    return path.startsWith(BODIES) || path.startsWith(BULK.resolve(BodyFiles.FOLDER));
  }

  static boolean isSegment(Path file) {
    return JOURNAL.equals(file.getParent()) && file.toString().endsWith(".log");
  }
}
