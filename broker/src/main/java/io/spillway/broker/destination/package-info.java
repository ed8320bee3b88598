/**
 * Names and routes: which queues and subscriptions exist, and which of them get a message that is
 * sent to an address. Start at {@link io.spillway.broker.destination.Destinations}.
 */
@NullMarked
package io.spillway.broker.destination;

import org.jspecify.annotations.NullMarked;
