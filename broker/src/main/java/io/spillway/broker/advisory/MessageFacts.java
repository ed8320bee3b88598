package io.spillway.broker.advisory;

import io.spillway.message.Advisory;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an advisory tells of a message: its headers and plain properties, and never its body. */
final class MessageFacts {
  /** Of a message whose headers and properties take more, only the numbers and id are told. */
  private static final int MAX_HEAD_BYTES = 16 << 10;

  private static final int MAX_ID_LENGTH = 1024;
  private static final int ENTRY_BYTES = 96;

  private final Map<String, Object> facts = new LinkedHashMap<>();
  private final Map<String, @Nullable Object> own = new LinkedHashMap<>();
  private final int textBytes;

  MessageFacts(EncodedMessage message) {
    String id = message.messageId();
    if (id != null && id.length() <= MAX_ID_LENGTH) {
      facts.put(Advisory.MESSAGE_ID, id);
    }
    facts.put(Advisory.TIMESTAMP, message.timestamp());
    facts.put(Advisory.EXPIRATION, message.expiration());
    facts.put(Advisory.PRIORITY, message.priority());
    facts.put(Advisory.PERSISTENT, message.persistent());
    textBytes = message.bodyOffset() <= MAX_HEAD_BYTES ? message.bodyOffset() : MAX_ID_LENGTH;
    if (message.bodyOffset() <= MAX_HEAD_BYTES) {
      facts.compute(Advisory.CORRELATION_ID, (name, none) -> message.correlationId());
      facts.compute(Advisory.MESSAGE_TYPE, (name, none) -> message.type());
      message.forEachProperty(
          (name, value) -> {
            // One more level could be past the limit on nesting.
            if (!(value instanceof NestedValue)) {
              own.put(name, value);
            }
          });
      facts.put(Advisory.PROPERTIES, own);
    }
  }

  Map<String, Object> properties() {
    return facts;
  }

  /** Returns about how much heap the properties take. */
  long bytes() {
    return 2L * textBytes + (long) ENTRY_BYTES * (facts.size() + own.size());
  }
}
