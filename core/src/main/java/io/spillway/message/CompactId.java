package io.spillway.message;

import java.util.HexFormat;

/**
 * A message id in binary, which becomes text only if somebody asks for it.
 *
 * @param origin a random number that stands for the connection that sent the message
 * @param sequence counts that connection's messages
 */
public record CompactId(long origin, long sequence) {
  /** Returns the id as {@code JMSMessageID} shows it. */
  @Override
  public String toString() {
    return prefix(origin) + HexFormat.of().toHexDigits(sequence);
  }

  /** Returns the text with which every id of one origin starts. */
  public static String prefix(long origin) {
    return "ID:" + HexFormat.of().toHexDigits(origin) + "-";
  }
}
