/**
 * The counters of queues and of the broker, and the snapshots that are made from them. Counting is
 * cheap enough to be done for every message.
 */
@NullMarked
package io.spillway.broker.statistics;

import org.jspecify.annotations.NullMarked;
