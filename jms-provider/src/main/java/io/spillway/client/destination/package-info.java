/**
 * Queues and topics as JMS objects. Each is only a name for an address: it holds no messages, and
 * making one does not touch the broker.
 */
@NullMarked
package io.spillway.client.destination;

import org.jspecify.annotations.NullMarked;
