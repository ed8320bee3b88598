package io.spillway.broker.queue;

import java.util.List;

/** Whatever has messages in flight, and can show them to an operator. */
public interface ReceiptSource {
  /** Returns the first messages that it has of one queue. They stay where they are. */
  List<Receipt> peek(MessageQueue queue, int limit);
}
