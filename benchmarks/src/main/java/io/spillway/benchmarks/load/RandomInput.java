package io.spillway.benchmarks.load;

import java.io.InputStream;
import java.util.SplittableRandom;

/** A stream of random bytes that costs no more than a copy. It repeats after a prime count. */
final class RandomInput extends InputStream {
  private static final int PERIOD = 1_000_003;

  private final byte[] bytes = new byte[PERIOD];
  private final long length;
  private long position;

  RandomInput(long length) {
    this.length = length;
    new SplittableRandom(0).nextBytes(bytes);
  }

  @Override
  public int read() {
    return position == length ? -1 : Byte.toUnsignedInt(bytes[(int) (position++ % PERIOD)]);
  }

  @Override
  public int read(byte[] target, int offset, int wanted) {
    if (position == length && wanted > 0) {
      return -1;
    }
    int from = (int) (position % PERIOD);
    int count = (int) Math.min(Math.min(wanted, PERIOD - from), length - position);
    System.arraycopy(bytes, from, target, offset, count);
    position += count;
    return count;
  }
}
