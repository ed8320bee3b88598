/**
 * The {@code migrate} command, which moves queues from any JMS provider. {@code QueueMover} moves
 * them in batches, and the {@code InDoubtLog} makes a batch safe against a stop between its
 * commits.
 */
@NullMarked
package io.spillway.server.migrate;

import org.jspecify.annotations.NullMarked;
