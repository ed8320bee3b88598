/**
 * Connections that the container pools and enlists. What it pools is a {@code PooledSession}; the
 * application's {@code Session} or {@code JMSContext} works through a {@code Lease} on one, and
 * refuses what the specification forbids inside a container.
 */
@NullMarked
package io.spillway.ra.outbound;

import org.jspecify.annotations.NullMarked;
