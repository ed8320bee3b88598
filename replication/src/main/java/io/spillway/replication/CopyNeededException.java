package io.spillway.replication;

/** This node's store is damaged, or too far behind, and has to be copied from another node. */
final class CopyNeededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CopyNeededException(String reason) {
    super(reason);
  }
}
