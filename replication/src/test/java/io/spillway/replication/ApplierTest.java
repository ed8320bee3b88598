package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplierTest {
  private static final Snapshot START = new Snapshot(0, -1, 0, List.of(), false);

  private MessageStore store;
  private long nextIndex;

  /** The store does no background work, so that only the applier adds to its journal. */
  @BeforeEach
  void open(@TempDir Path directory) {
    Platform system = Platform.system();
    Scheduler idle = (name, step) -> system.scheduler().start(name, () -> Scheduler.UNTIL_WOKEN);
    var platform = new Platform(system.disk(), system.clock(), idle);
    store = MessageStore.open(platform, StoreOptions.offline(directory), DiskLimits.NONE);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private static List<Command> define(long id, int size) {
    return List.of(new DefineCommand(id, ByteBuffer.wrap(TestClient.bytesOf("id" + id, size))));
  }

  private List<LogEntryProto> logged(long term, List<LogEntry> entries) {
    return entries.stream()
        .map(entry -> StateMachineLogEntryProto.newBuilder().setLogData(entry.encode()))
        .map(
            content ->
                LogEntryProto.newBuilder()
                    .setTerm(term)
                    .setIndex(nextIndex++)
                    .setStateMachineLogEntry(content)
                    .build())
        .toList();
  }

  private Applier apply(List<LogEntryProto> entries) {
    var applier = new Applier(START, store, body -> {});
    entries.forEach(applier::apply);
    return applier;
  }

  @Test
  void appendsOfAnySizeArriveWholeAndOnceHoweverOftenTheLogIsRead() {
    var random = new Random(1);
    List<LogEntryProto> log = new ArrayList<>();
    Map<Long, Integer> sizes = new HashMap<>();
    for (long id = 1; id <= 40; id++) {
      sizes.put(
          id, id % 10 == 0 ? LogEntry.MAX_PAYLOAD_BYTES - 19 + (int) id / 10 : random.nextInt(100));
      log.addAll(logged(1, LogEntry.pack(1, id - 1, List.of(define(id, sizes.get(id))))));
    }
    apply(log.subList(0, 25));
    apply(log);
    long end = store.end();
    apply(log);

    assertThat(store.end()).isEqualTo(end);
    assertThat(store.queues())
        .hasSize(40)
        .allMatch(
            queue ->
                queue
                    .definition()
                    .equals(
                        ByteBuffer.wrap(
                            TestClient.bytesOf("id" + queue.id(), sizes.get(queue.id())))));
  }

  @Test
  void halfAnAppendIsNoPlaceForASnapshotAndGoesWithItsLeader() {
    Applier applier =
        apply(logged(1, LogEntry.pack(1, 0, List.of(define(1, 3 << 20))).subList(0, 2)));
    assertThat(applier.reached()).isEqualTo(START);

    logged(2, LogEntry.pack(2, 0, List.of(define(2, 10)))).forEach(applier::apply);

    assertThat(store.queues()).extracting(queue -> queue.id()).containsExactly(2L);
    assertThat(applier.reached().index()).isEqualTo(2);
  }

  @Test
  void anEntryThatAnEarlierBrokerMadeCountsForNothing() {
    apply(logged(3, LogEntry.pack(1, 0, List.of(define(1, 10)))));

    assertThat(store.lastAppend()).isZero();
  }

  @Test
  void aGapInTheAppendsIsNeverPassedOver() {
    assertThatThrownBy(() -> apply(logged(1, LogEntry.pack(1, 5, List.of(define(1, 10))))))
        .isInstanceOf(CopyNeededException.class);
  }
}
