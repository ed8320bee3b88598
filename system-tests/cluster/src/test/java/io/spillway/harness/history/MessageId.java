package io.spillway.harness.history;

/**
 * Names a message.
 *
 * @param stream one sender's messages for one group, which must stay in order
 * @param number rises within the stream, and is never used twice
 */
public record MessageId(String stream, long number) {
  @Override
  public String toString() {
    return stream + "#" + number;
  }
}
