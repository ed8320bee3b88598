package io.spillway.harness.history;

/** A message in one queue or subscription. A send to a topic makes one for each subscription. */
public record Copy(String queue, MessageId id) {
  @Override
  public String toString() {
    return id + " in " + queue;
  }
}
