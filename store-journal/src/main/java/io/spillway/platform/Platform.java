package io.spillway.platform;

import java.time.InstantSource;

/** The disk, the clock and the background threads that a broker runs on. */
public record Platform(Disk disk, InstantSource clock, Scheduler scheduler) {
  /** Returns the real file system, clock and threads. */
  public static Platform system() {
    return new Platform(new LocalDisk(), InstantSource.system(), WorkerThread::start);
  }
}
