/** Translates between STOMP's frames and stored messages, and between their destinations' names. */
@NullMarked
package io.spillway.protocol.stomp.message;

import org.jspecify.annotations.NullMarked;
