/**
 * The WebSocket that carries a browser's frames: its handshake, the check of its origin, and its
 * framing.
 */
@NullMarked
package io.spillway.protocol.stomp.websocket;

import org.jspecify.annotations.NullMarked;
