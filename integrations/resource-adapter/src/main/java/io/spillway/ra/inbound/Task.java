package io.spillway.ra.inbound;

import jakarta.resource.spi.work.Work;

/** Work for the container's threads. Stopping the activation ends it, so release does nothing. */
record Task(Runnable body) implements Work {
  @Override
  public void run() {
    body.run();
  }

  @Override
  public void release() {}
}
