/**
 * The classic JMS API over the broker interface: connections, sessions, producers and consumers.
 * Starting and stopping, listeners and automatic acknowledgement happen here, unknown to the
 * broker. Lock order: the dispatcher's turn, a delivery lock, a monitor, the broker's locks, a
 * Signal's.
 */
@NullMarked
package io.spillway.client;

import org.jspecify.annotations.NullMarked;
