/**
 * One queue, at any depth: its head in memory, its backlog on disk, and who gets which message
 * next. A subscription is a queue too. Start at {@link io.spillway.broker.queue.MessageQueue},
 * whose monitor guards every other object here that belongs to a single queue.
 */
@NullMarked
package io.spillway.broker.queue;

import org.jspecify.annotations.NullMarked;
