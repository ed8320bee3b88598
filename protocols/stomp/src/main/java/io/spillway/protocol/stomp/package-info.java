/**
 * The server's end of STOMP 1.0 to 1.2: its frames as calls on the broker interface, under the
 * names that ActiveMQ Classic gives them.
 */
@NullMarked
package io.spillway.protocol.stomp;

import org.jspecify.annotations.NullMarked;
