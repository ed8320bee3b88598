package io.spillway.tools;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a text that are not blank, and refuses one that would fill the heap. */
final class LineSource {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final Reader in;
  private final long maxLength;
  private final char[] buffer = new char[8192];
  private int position;
  private int limit;
  private long number;

  LineSource(Reader in, long maxLength) {
    this.in = in;
    this.maxLength = maxLength;
  }

  /** Returns the number of the line that was read last, from 1. */
  long number() {
    return number;
  }

  /** Returns the next line without the spaces around it, or null at the end. */
  @Nullable String next() throws IOException {
    while (fill()) {
      number++;
      String line = restOfLine();
      line = (line.indexOf(BYTE_ORDER_MARK) == 0 ? line.substring(1) : line).strip();
      if (!line.isEmpty()) {
        return line;
      }
    }
    return null;
  }

  private String restOfLine() throws IOException {
    var line = new StringBuilder();
    while (fill()) {
      int start = position;
      while (position < limit && buffer[position] != '\n') {
        position++;
      }
      line.append(buffer, start, position - start);
      if (line.length() > maxLength) {
        throw new IllegalArgumentException(
            "it is longer than " + maxLength + " characters, which is all that this heap allows");
      }
      if (position < limit) {
        position++;
        break;
      }
    }
    return line.toString();
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      limit = Math.max(0, in.read(buffer));
    }
    return position < limit;
  }
}
