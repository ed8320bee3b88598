/**
 * The {@code migrate} command, which moves queues from any JMS provider, or with {@code
 * BrokerMover} a whole ActiveMQ broker. A {@code Transfer} moves messages in batches, and the
 * {@code InDoubtLog} makes a batch safe against a stop between its commits.
 */
@NullMarked
package io.spillway.server.migrate;

import org.jspecify.annotations.NullMarked;
