/**
 * The broker interface over a socket, with nothing but the JDK: one reader thread for a connection,
 * pipelined requests, credit for sends, and consumers that fetch ahead only while they are fast.
 */
@NullMarked
package io.spillway.remote;

import org.jspecify.annotations.NullMarked;
