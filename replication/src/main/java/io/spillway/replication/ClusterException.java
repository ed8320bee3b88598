package io.spillway.replication;

import org.jspecify.annotations.Nullable;

/** A node has refused something, or cannot go on. The message is for its operator. */
public final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ClusterException(String message) {
    super(message);
  }

  ClusterException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
