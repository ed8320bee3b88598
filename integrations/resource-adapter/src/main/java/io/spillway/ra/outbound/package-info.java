/**
 * Connections that the container pools and enlists. The container pools {@code PooledSession}s. The
 * application's {@code Session} or {@code JMSContext} works through a {@code ConnectionHandle} to
 * one, and refuses what the specification forbids inside a container.
 */
@NullMarked
package io.spillway.ra.outbound;

import org.jspecify.annotations.NullMarked;
