package io.spillway.broker.storage;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Thrown in place of waiting for an I/O manager's volume that does not answer. */
public final class VolumeStalledException extends UncheckedIOException {
  private static final long serialVersionUID = 1L;

  VolumeStalledException(String message) {
    super(message, new IOException("The volume does not answer"));
  }
}
