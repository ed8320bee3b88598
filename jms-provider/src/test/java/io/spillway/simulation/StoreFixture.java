package io.spillway.simulation;

import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.BrokerSettings;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Platform;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.RemoveMessageCommand;
import io.spillway.store.command.Target;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.MessageKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A broker's storage in a simulated machine, with no broker, for tests that give it commands. */
final class StoreFixture {
  final Machine machine = new Machine(new SimulatedDisk(0));
  final SimulatedDisk disk = machine.disk;
  final List<RuntimeException> backgroundFailures = new ArrayList<>();
  private final BrokerSettings settings;
  private final StorageTier home;
  SteppedScheduler background;
  Storage storage;

  StoreFixture(StorageTier home, String options) {
    this.home = home;
    this.settings = Machine.settings(options);
    disk.createDirectories(Machine.DATA);
    start();
  }

  void start() {
    background = new SteppedScheduler(machine.clock, backgroundFailures::add);
    storage = new Storage(new Platform(disk, machine.clock, background), Machine.DATA, settings);
  }

  void closeAndStart() {
    storage.seal();
    storage.close();
    start();
  }

  MessageStore store() {
    return storage.store(home, storage.managers().byDefault());
  }

  long submit(Command command) {
    return store().submit(List.of(command));
  }

  long defineQueue() {
    long id = storage.allocateSequences(1);
    submit(new DefineCommand(id, ByteBuffer.allocate(2)));
    return id;
  }

  /** Adds a message, and returns its key. */
  long add(long queueId, int bodyBytes) {
    EncodedMessage message =
        new MessageBuilder(Address.queue("q")).body(Body.bytes(new byte[bodyBytes])).build();
    long key = MessageKey.of(4, storage.allocateSequences(1));
    submit(
        new AddMessageCommand(
            key, AddMessageCommand.NO_TRANSACTION, List.of(new Target(queueId, 0, 0)), message));
    return key;
  }

  List<Long> add(long queueId, int count, int bodyBytes) {
    List<Long> keys = new ArrayList<>();
    while (keys.size() < count) {
      keys.add(add(queueId, bodyBytes));
    }
    return keys;
  }

  long remove(long queueId, long key) {
    return submit(new RemoveMessageCommand(queueId, key));
  }

  List<IndexEntry> entries(long queueId) {
    return store().entries(queueId, 0, MessageKey.NONE, Integer.MAX_VALUE);
  }

  /** Returns the keys of a queue's messages, having read each of them. */
  List<Long> keys(long queueId) {
    List<IndexEntry> entries = entries(queueId);
    store().read(queueId, entries);
    return entries.stream().map(IndexEntry::key).toList();
  }

  void sync() {
    store().await(store().end());
  }
}
