package io.spillway.benchmarks.load;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * The disk's upper bound for a flow. One thread writes as many bytes as the producers can have
 * waiting to a preallocated file, and syncs it.
 */
public record BareDisk(FlowSettings settings, Duration counted) implements Load {
  private static final int FILE_BYTES = 128 << 20;

  /** About what a message's headers and properties take. */
  private static final int HEADER_BYTES = 80;

  @Override
  public Map<Measure, Double> run(Target target) throws IOException {
    byte[] randomBytes =
        new byte[settings.messagesPerSync() * (HEADER_BYTES + settings.bodyBytes())];
    new SplittableRandom(0).nextBytes(randomBytes);
    ByteBuffer batch = ByteBuffer.allocateDirect(randomBytes.length).put(randomBytes);
    try (var file = FileChannel.open(target.data().toPath().resolve("log"), CREATE_NEW, WRITE)) {
      ByteBuffer zeros = ByteBuffer.allocateDirect(1 << 20);
      while (file.position() < FILE_BYTES) {
        write(file, zeros);
      }
      file.force(true);

      long batchesPerFile = FILE_BYTES / randomBytes.length;
      long syncs = 0;
      Stopwatch writing = Stopwatch.start();
      for (; writing.nanos() < counted.toNanos(); syncs++) {
        if (syncs % batchesPerFile == 0) {
          file.position(0);
        }
        write(file, batch);
        file.force(false);
      }
      return Map.of(Measure.RATE, writing.perSecond(syncs * settings.messagesPerSync()));
    }
  }

  static void write(FileChannel file, ByteBuffer whole) throws IOException {
    whole.clear();
    while (whole.hasRemaining()) {
      file.write(whole);
    }
  }
}
