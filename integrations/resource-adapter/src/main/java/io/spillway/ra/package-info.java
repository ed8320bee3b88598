/**
 * The Jakarta Connectors 2.1 resource adapter, and its queue and topic objects. It is built on the
 * provider's public API alone. {@code outbound} has the pooled connections, {@code inbound} feeds
 * message-driven beans, and {@code connect} reaches brokers for both.
 */
@NullMarked
package io.spillway.ra;

import org.jspecify.annotations.NullMarked;
