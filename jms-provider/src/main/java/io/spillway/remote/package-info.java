/**
 * The TCP client, which implements the broker interface with JDK sockets: one reader thread for
 * each connection, pipelined requests, credit for sends, prefetch for fast consumers, and failover.
 */
@NullMarked
package io.spillway.remote;

import org.jspecify.annotations.NullMarked;
