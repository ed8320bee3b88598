package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Segments as Ratis itself writes them, of messages that are nothing but zeros. */
class RaftSegmentTest {
  private static final int SECTOR = 512;

  private static byte[] whole;
  private static final List<Integer> ENDS = new ArrayList<>();

  @BeforeAll
  static void write(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("segment");
    var random = new Random(1);
    try (var out =
        new SegmentedRaftLogOutputStream(
            file.toFile(), false, 1 << 16, 1 << 16, ByteBuffer.allocate(1 << 16))) {
      for (int index = 0; index < 8; index++) {
        List<Command> append =
            List.of(
                new DefineCommand(
                    1, ByteBuffer.allocate(random.nextInt(index % 2 == 0 ? 40 : 2000))));
        ByteString content = LogEntry.pack(3, index, List.of(append)).get(0).encode();
        out.write(
            LogEntryProto.newBuilder()
                .setTerm(3)
                .setIndex(index)
                .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder().setLogData(content))
                .build());
      }
    }
    byte[] written = Files.readAllBytes(file);
    whole = Arrays.copyOf(written, written.length + 20_000);
    var segment = new RaftSegment(whole);
    while (segment.next() != null) {
      ENDS.add(segment.position());
    }
    assertThat(ENDS).hasSize(8).endsWith(written.length);
  }

  private static RaftSegment readToEnd(byte[] bytes) {
    var segment = new RaftSegment(bytes);
    Stream.generate(segment::next).takeWhile(Objects::nonNull).forEach(entry -> {});
    return segment;
  }

  @Test
  void whicheverUnsyncedSectorsAreLostTheTailIsTornAndKeepsWhatWasSynced() {
    var random = new Random(2);
    for (int round = 0; round < 500; round++) {
      int synced = ENDS.get(random.nextInt(ENDS.size()));
      byte[] bytes = whole.clone();
      for (int sector = synced / SECTOR * SECTOR; sector < ENDS.get(7); sector += SECTOR) {
        if (random.nextInt(3) == 0) {
          Arrays.fill(bytes, Math.max(sector, synced), sector + SECTOR, (byte) 0);
        }
      }
      RaftSegment segment =
          readToEnd(round % 2 == 0 ? bytes : Arrays.copyOf(bytes, synced + random.nextInt(3000)));

      assertThat(segment.endsInTornWrite()).as("round " + round).isTrue();
      assertThat(segment.position()).isGreaterThanOrEqualTo(synced);
    }
  }

  @Test
  void aFileThatEndsAnywhereIsTorn() {
    for (int length = ENDS.get(0); length < ENDS.get(3); length++) {
      assertThat(readToEnd(Arrays.copyOf(whole, length)).endsInTornWrite())
          .as("length " + length)
          .isTrue();
    }
  }

  @Test
  void noFlippedBitPassesForATear() {
    for (int offset = 0; offset < ENDS.get(7); offset++) {
      int at = offset;
      boolean inHeader = offset < 24 || ENDS.stream().anyMatch(end -> at >= end && at < end + 12);
      for (int bit = inHeader ? 0 : 7; bit < 8; bit++) {
        whole[offset] ^= (byte) (1 << bit);
        boolean torn = readToEnd(whole).endsInTornWrite();
        whole[offset] ^= (byte) (1 << bit);
        assertThat(torn).as("bit %d at %d", bit, offset).isFalse();
      }
    }
  }
}
