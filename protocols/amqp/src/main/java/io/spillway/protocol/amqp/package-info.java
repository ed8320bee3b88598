/**
 * Serves AMQP 1.0. It turns sessions, links and outcomes into calls on the broker interface, in
 * order on one executor for each connection, and has no broker logic of its own.
 */
@NullMarked
package io.spillway.protocol.amqp;

import org.jspecify.annotations.NullMarked;
