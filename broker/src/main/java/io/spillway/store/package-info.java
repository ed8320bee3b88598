/**
 * The message store: commands go into the journal and through the index visitor, and messages come
 * back by queue and key. One instance keeps persistent messages; a second, with sync off, keeps the
 * non-persistent ones that have spilled. Start at {@link io.spillway.store.MessageStore}.
 */
@NullMarked
package io.spillway.store;

import org.jspecify.annotations.NullMarked;
