/**
 * The broker as its clients meet it: starting and stopping it, and the connections and sessions
 * that carry the broker interface. Start at {@link io.spillway.broker.Broker}.
 */
@NullMarked
package io.spillway.broker;

import org.jspecify.annotations.NullMarked;
