/**
 * A queue or subscription as a whole, and its messages in flight. Start at {@link
 * io.spillway.broker.queue.MessageQueue}, which joins paging, dispatch, flow control and statistics
 * under one monitor.
 */
@NullMarked
package io.spillway.broker.queue;

import org.jspecify.annotations.NullMarked;
