/**
 * Serves ActiveMQ Classic's own clients. It turns their commands into calls on the broker
 * interface, in order on one executor for each connection, and has no broker logic of its own.
 */
@NullMarked
package io.spillway.protocol.openwire;

import org.jspecify.annotations.NullMarked;
