/**
 * Where a queue's waiting messages are: the first of them in the {@code MessageCache}, and the rest
 * in the {@code Backlog} on disk. It knows nothing of consumers. The queue's monitor guards it all.
 */
@NullMarked
package io.spillway.broker.paging;

import org.jspecify.annotations.NullMarked;
