/**
 * The Jakarta Connectors 2.1 resource adapter, and its queue and topic objects. {@code outbound}
 * has the pooled connections, {@code inbound} feeds message-driven beans, and {@code connect}
 * reaches brokers for both.
 */
@NullMarked
package io.spillway.ra;

import org.jspecify.annotations.NullMarked;
