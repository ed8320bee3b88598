package io.spillway.store;

import java.nio.ByteBuffer;

/**
 * A queue, subscription or prepared transaction found in a store, with its message totals.
 *
 * @param horizon the sequence up to which its messages may have been delivered
 */
public record StoredQueue(long id, ByteBuffer definition, long count, long bytes, long horizon) {}
