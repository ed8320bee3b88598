package io.spillway.protocol.openwire.codec;

import java.nio.ByteBuffer;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** A message on its way to a client, whose content is kept apart so that it need not be copied. */
public interface Dispatchable {
  /** Returns the message, without its content. */
  ActiveMQMessage message();

  /** Returns the content, which will not change, or null if there is none. */
  @Nullable Content content();

  /**
   * A message's content.
   *
   * @param counted whether its length precedes it once more, as a text's does
   * @param bytes backed by an array
   */
  record Content(boolean counted, ByteBuffer bytes) {}
}
