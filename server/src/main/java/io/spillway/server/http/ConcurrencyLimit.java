package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits how many requests of one kind are served at once, and so the heap that they take. */
final class ConcurrencyLimit {
  private static final long MAX_WAIT_SECONDS = 10;

  private final Semaphore permits;
  private final String kind;

  ConcurrencyLimit(int atOnce, String kind) {
    this.permits = new Semaphore(atOnce, true);
    this.kind = kind;
  }

  void serve(Response.Sender sender) throws IOException {
    try {
      if (!permits.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw new HttpError(
            HttpResponseStatus.TOO_MANY_REQUESTS,
            "The broker is busy with other " + kind + ", and did nothing. Try again shortly.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    try {
      sender.send();
    } finally {
      permits.release();
    }
  }
}
