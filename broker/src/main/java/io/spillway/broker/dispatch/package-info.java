/**
 * Which consumer gets which of a queue's messages: selectors and their cursors, message groups,
 * exclusive consumers and wake-ups. Start at {@link io.spillway.broker.dispatch.Dispatcher}. The
 * queue's monitor guards it all.
 */
@NullMarked
package io.spillway.broker.dispatch;

import org.jspecify.annotations.NullMarked;
