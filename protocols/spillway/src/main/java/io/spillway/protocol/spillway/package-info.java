/**
 * The server's end of Spillway's own protocol. {@code ConnectionHandler} reads frames on an event
 * loop, {@code ServedSession} makes each session's calls on the broker in order, and {@code
 * PendingReplies} answers them once they are durable.
 */
@NullMarked
package io.spillway.protocol.spillway;

import org.jspecify.annotations.NullMarked;
