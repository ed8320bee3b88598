package io.spillway.benchmarks.micro;

import io.spillway.benchmarks.scratch.Scratch;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalSlice;
import io.spillway.journal.Payload;
import io.spillway.journal.Position;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Writing and reading a batch of 1 KiB records. The time is for the whole batch. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup first.
public class JournalBenchmark extends Microbenchmark {
  private static final int SEGMENT_BYTES = 32 << 20;
  private static final int RECORD_BYTES = 1024;

  @Param({"1", "100"})
  int records;

  private Scratch scratch;
  private Journal journal;
  private List<Payload> batch;
  private long firstPosition;

  private static final class RandomPayload implements Payload {
    private final byte[] bytes = new byte[RECORD_BYTES];

    RandomPayload() {
      new SplittableRandom(0).nextBytes(bytes);
    }

    @Override
    public int size() {
      return bytes.length;
    }

    @Override
    public void writeTo(ByteBuffer out) {
      out.put(bytes);
    }
  }

  @Setup
  public void open() throws IOException {
    scratch = Scratch.in(Scratch.DEFAULT_PARENT);
    journal =
        Journal.open(Platform.system(), new Journal.Options(scratch.path(), SEGMENT_BYTES, true));
    batch = Collections.nCopies(records, new RandomPayload());
    firstPosition = journal.append(batch);
    journal.sync(journal.end());
  }

  /** Old segments are discarded as in a broker, so that the journal recycles their files. */
  @Benchmark
  public void appendAndSync() {
    long position = journal.append(batch);
    journal.sync(journal.end());
    journal.discardBefore(Position.segment(position));
    journal.discarded().removeAll();
  }

  /** From the operating system's cache, with each checksum verified. */
  @Benchmark
  public void read(Blackhole sink) {
    JournalSlice span = Objects.requireNonNull(journal.read(firstPosition, journal.end()));
    long position = firstPosition;
    for (int i = 0; i < records; i++, position = Position.after(position, RECORD_BYTES)) {
      sink.consume(span.record(position));
    }
  }

  @TearDown
  public void delete() throws IOException {
    journal.close();
    scratch.close();
  }
}
