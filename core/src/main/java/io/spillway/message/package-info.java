/**
 * A message as the broker sees it: immutable bytes, and the address that they go to. The same
 * encoding is held in memory, written to the journal and sent over the wire.
 */
@NullMarked
package io.spillway.message;

import org.jspecify.annotations.NullMarked;
