/**
 * The broker's end of the protocol. Netty's threads only move bytes; each session's requests run in
 * order on a worker, so one that waits holds up no other. All bytes in flight share one budget.
 */
@NullMarked
package io.spillway.server.net;

import org.jspecify.annotations.NullMarked;
