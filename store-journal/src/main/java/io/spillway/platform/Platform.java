package io.spillway.platform;

import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * The disk, the clock and the background threads that a broker runs on.
 *
 * @param secrets random numbers that nobody can predict
 */
public record Platform(Disk disk, InstantSource clock, Scheduler scheduler, LongSupplier secrets) {
  /** Seeding takes time, so it is put off until the first number is needed. */
  private static final class Secrets {
    static final SecureRandom RANDOM = new SecureRandom();
  }

  public Platform(Disk disk, InstantSource clock, Scheduler scheduler) {
    this(disk, clock, scheduler, () -> Secrets.RANDOM.nextLong());
  }

  /** Returns the real file system, clock and threads. */
  public static Platform system() {
    return new Platform(new LocalDisk(), InstantSource.system(), WorkerThread::start);
  }
}
