package io.spillway.protocol.amqp.message;

import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.wire.ProtocolViolationException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes apart a body that is bytes or text, as it arrives in pieces of any size: data sections, or
 * one value that is a string or a binary, and then any footer. It gives back the content, and keeps
 * the few bytes around it. Used by one thread.
 */
final class BodyScanner {
  /** Enough for the longest name of a section, a format code and a size. */
  private static final int MAX_PREFIX_BYTES = 32;

  private static final int MAX_FOOTER_BYTES = 64 << 10;
  private static final int MAX_RUNS = 10_000;

  private final List<OriginalForm.Run> runs = new ArrayList<>(1);
  private final byte[] prefix = new byte[MAX_PREFIX_BYTES];
  private int prefixBytes;
  private long contentLeft;
  private @Nullable Section kind;
  private boolean isString;
  private @Nullable Utf8 text;
  private @Nullable ByteArrayOutputStream footer;

  BodyScanner(boolean mayBeText) {
    this.text = mayBeText ? new Utf8() : null;
  }

  /** Tells whether the body that begins at an offset is of the kind that this takes. */
  static boolean takes(byte[] bytes, int start, int end) {
    var in = new ValueReader(bytes, start, end);
    Section section = in.hasMore() ? Section.read(in) : null;
    return section == Section.DATA
        || (section == Section.VALUE
            && (ValueReader.isString(in.peek()) || ValueReader.isBinary(in.peek())));
  }

  /** Returns the content that is in some bytes. If that is in one place, it is not copied. */
  ByteBuffer feed(byte[] bytes, int start, int end) {
    ByteBuffer first = ByteBuffer.wrap(bytes, start, 0);
    ByteBuffer joined = null;
    int at = start;
    while (at < end && footer == null) {
      if (contentLeft == 0) {
        addToPrefix(bytes[at++]);
        continue;
      }
      int length = (int) Math.min(contentLeft, end - at);
      if (text != null) {
        text.update(bytes, at, length);
      }
      if (joined == null && !first.hasRemaining()) {
        first = ByteBuffer.wrap(bytes, at, length);
      } else {
        joined = joined != null ? joined : ByteBuffer.allocate(end - start).put(first);
        joined.put(bytes, at, length);
      }
      contentLeft -= length;
      at += length;
    }
    if (footer != null) {
      addToFooter(footer, bytes, at, end - at);
    }
    return joined != null ? joined.flip() : first;
  }

  private void addToPrefix(byte next) {
    prefix[prefixBytes++] = next;
    if (isPrefixComplete()) {
      beginSection();
    }
  }

  private boolean isPrefixComplete() {
    int descriptorCode = prefix[1] & 0xff;
    int codeAt =
        switch (descriptorCode) {
          case 0x80 -> 2 + Long.BYTES;
          case 0xa3 -> 3 + (prefix[2] & 0xff);
          case 0xb3 -> 6 + (prefix[5] & 0xff);
          default -> 3;
        };
    return prefixBytes == MAX_PREFIX_BYTES
        || (prefixBytes > codeAt
            && prefixBytes > codeAt + ValueReader.sizeWidthOf(prefix[codeAt] & 0xff));
  }

  private void beginSection() {
    byte[] begun = Arrays.copyOf(prefix, prefixBytes);
    prefixBytes = 0;
    var in = new ValueReader(begun, 0, begun.length);
    Section section = Section.read(in);
    if (section == Section.FOOTER) {
      footer = new ByteArrayOutputStream();
      footer.writeBytes(begun);
      return;
    }
    if (kind != null && (kind != Section.DATA || section != Section.DATA)) {
      throw section.outOfOrder();
    }
    int code = in.code();
    isString = section == Section.VALUE && ValueReader.isString(code);
    if (!isString && !ValueReader.isBinary(code) && code != ValueReader.NULL) {
      throw new ProtocolViolationException("it sent a data section that is not binary");
    }
    kind = section;
    text = isString ? new Utf8() : text;
    contentLeft = in.declaredSize(code);
    addRun(begun);
  }

  private void addRun(byte[] begun) {
    int last = runs.size() - 1;
    if (last >= 0 && Arrays.equals(runs.get(last).prefix().array(), begun)) {
      runs.set(last, runs.get(last).withOneMore());
    } else if (runs.size() < MAX_RUNS) {
      runs.add(new OriginalForm.Run(ByteBuffer.wrap(begun), contentLeft, 1));
    } else {
      throw new ProtocolViolationException(
          "it sent data sections whose size changes more than " + MAX_RUNS + " times");
    }
  }

  private static void addToFooter(ByteArrayOutputStream footer, byte[] bytes, int at, int length) {
    if (footer.size() + length > MAX_FOOTER_BYTES) {
      throw new ProtocolViolationException(
          "it sent a footer of more than " + MAX_FOOTER_BYTES + " bytes");
    }
    footer.write(bytes, at, length);
  }

  /** Checks that the body is complete, and returns the message's form around the content. */
  OriginalForm finish(MessageHead head) {
    if (prefixBytes > 0 || contentLeft > 0) {
      throw new ProtocolViolationException("it ended the message in the middle of a section");
    }
    if (isString && !isText()) {
      throw new ProtocolViolationException("it sent a string that is not UTF-8");
    }
    byte[] tail = footer == null ? new byte[0] : footer.toByteArray();
    checkFooter(new ValueReader(tail, 0, tail.length));
    return new OriginalForm(head.passedOn(), runs, ByteBuffer.wrap(tail));
  }

  /** Checks that what is left of a message is a footer, or nothing. */
  static void checkFooter(ValueReader in) {
    for (boolean first = true; in.hasMore(); first = false) {
      Section section = Section.read(in);
      if (section != Section.FOOTER || !first) {
        throw section.outOfOrder();
      }
      section.check(in);
    }
  }

  boolean isText() {
    return text != null && text.isValid();
  }

  /** Returns about how much heap it holds. */
  long heapBytes() {
    return 128L * runs.size() + (footer == null ? 0 : 2L * footer.size());
  }
}
