/**
 * Translates between AMQP's messages and stored ones, as {@code docs/reference/amqp-messages.md}
 * describes. A message from an AMQP client keeps its own bytes for the next such client.
 */
@NullMarked
package io.spillway.protocol.amqp.message;

import org.jspecify.annotations.NullMarked;
