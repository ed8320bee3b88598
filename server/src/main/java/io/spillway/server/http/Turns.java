package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits how many requests of one kind are served at once, and so the heap that they take. */
final class Turns {
  private static final long MAX_WAIT_SECONDS = 10;

  /** The serving of one request. */
  interface Work {
    void run() throws IOException;
  }

  private final Semaphore free;
  private final String kind;

  Turns(int atOnce, String kind) {
    this.free = new Semaphore(atOnce, true);
    this.kind = kind;
  }

  void take(Work work) throws IOException {
    try {
      if (!free.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw new Refusal(
            HttpResponseStatus.TOO_MANY_REQUESTS,
            "The broker is busy with other " + kind + ", and did nothing. Try again shortly.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    try {
      work.run();
    } finally {
      free.release();
    }
  }
}
