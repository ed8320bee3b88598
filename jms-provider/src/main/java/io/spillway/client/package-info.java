/**
 * The classic JMS API over the broker interface: connections, sessions, producers and consumers.
 * Start and stop, listeners and automatic acknowledgement are handled here, not in the broker. Lock
 * order: the dispatch lock, a delivery lock, a monitor, the broker's locks, a WakeupSignal.
 */
@NullMarked
package io.spillway.client;

import org.jspecify.annotations.NullMarked;
