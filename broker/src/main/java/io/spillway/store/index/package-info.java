/**
 * The state that results from the journal's commands, kept in B+trees: each queue's messages, open
 * transactions, and how much of each segment is live. {@link io.spillway.store.index.IndexVisitor}
 * is the way in. Nothing here is thread-safe: the message store holds one lock around all of it.
 */
@NullMarked
package io.spillway.store.index;

import org.jspecify.annotations.NullMarked;
