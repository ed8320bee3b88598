package io.spillway.store;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.Target;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A durable store in real files, whose background work runs only when a test asks for it. */
final class TestStore implements AutoCloseable {
  static final int SEGMENT_BYTES = 64 << 10;
  static final long QUEUE = 1;
  private static final int MAX_STEPS = 1000;

  final StoreOptions options;
  final Platform platform;
  private final Map<String, Scheduler.Step> steps = new HashMap<>();
  private long nowMillis = 1_000_000;
  private MessageStore store;

  /** Opens a store in which {@link #QUEUE} is defined. */
  TestStore(Path directory) {
    this(directory, SEGMENT_BYTES, Platform.system().disk());
  }

  TestStore(Path directory, int segmentBytes, Disk disk) {
    options = StoreOptions.durable(directory, segmentBytes, 64);
    platform =
        new Platform(
            disk,
            () -> Instant.ofEpochMilli(nowMillis),
            (name, step) -> {
              steps.put(name, step);
              return new IdleWorker();
            });
    open();
    commit(define(QUEUE));
  }

  static Command define(long id) {
    return new DefineCommand(id, ByteBuffer.wrap(new byte[] {(byte) id}));
  }

  static long key(long sequence) {
    return MessageKey.of(4, sequence);
  }

  /** Returns a message of about a kilobyte, whose correlation id is its sequence. */
  static EncodedMessage message(long sequence) {
    return new MessageBuilder(Address.queue("q"))
        .correlationId(Long.toString(sequence))
        .body(Body.bytes(new byte[1000]))
        .build();
  }

  static Command add(long sequence) {
    return addIn(AddMessageCommand.NO_TRANSACTION, sequence);
  }

  static Command addIn(long transactionId, long sequence) {
    return new AddMessageCommand(
        key(sequence), transactionId, List.of(new Target(QUEUE, 0, 0)), message(sequence));
  }

  /** Reads every message of {@link #QUEUE}, and returns the numbers that they were made with. */
  static List<Long> contentsOf(MessageStore store) {
    List<IndexEntry> entries = store.entries(QUEUE, 0, MessageKey.NONE, Integer.MAX_VALUE);
    return store.read(QUEUE, entries).stream()
        .map(message -> Long.valueOf(message.correlationId()))
        .toList();
  }

  MessageStore store() {
    return store;
  }

  List<Long> contents() {
    return contentsOf(store);
  }

  IndexEntry entry(long sequence) {
    return store.entry(QUEUE, key(sequence)).orElseThrow();
  }

  void commit(Command... commands) {
    store.await(store.submit(List.of(commands)));
  }

  /** Lets the store fall quiet, so that it checkpoints and reclaims until nothing is left to do. */
  void maintain() {
    nowMillis += StoreMaintenance.QUIET_MILLIS;
    for (int i = 0; i < MAX_STEPS; i++) {
      if (maintainOneStep() > 0) {
        return;
      }
    }
    throw new AssertionError("Maintenance never came to rest");
  }

  long maintainOneStep() {
    return steps.get("spillway-checkpoint").run();
  }

  List<Path> segments() {
    return platform.disk().list(options.journalDirectory()).stream()
        .filter(name -> name.endsWith(".log"))
        .map(options.journalDirectory()::resolve)
        .toList();
  }

  void open() {
    store = MessageStore.open(platform, options, DiskLimits.NONE);
  }

  void crashAndReopen() {
    store.close();
    open();
  }

  void shutDown() {
    store.seal();
    store.close();
  }

  @Override
  public void close() {
    store.close();
  }

  private static final class IdleWorker implements Scheduler.Worker {
    @Override
    public void wakeWithin(long millis) {}

    @Override
    public void close() {}
  }
}
