/**
 * Flow control: a queue's {@code maxMessages} and {@code maxBytes}, the quota that commits reserve,
 * and the line of senders that wait for it.
 */
@NullMarked
package io.spillway.broker.flow;

import org.jspecify.annotations.NullMarked;
