package io.spillway.protocol.openwire.codec;

import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/**
 * A command that was not read, because it is not supported or is too large. Its connection can go
 * on, and the client must be told.
 *
 * @param head for a message, its headers, and a content that has only a length
 */
public record Refusal(
    int commandId, boolean responseRequired, Failure failure, @Nullable ActiveMQMessage head) {}
