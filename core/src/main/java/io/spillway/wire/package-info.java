/**
 * The protocol between a remote client and a broker's listener: its frames, its limits and its TLS
 * set-up. It carries the broker interface, and docs/internals/protocol.md describes it.
 */
@NullMarked
package io.spillway.wire;

import org.jspecify.annotations.NullMarked;
