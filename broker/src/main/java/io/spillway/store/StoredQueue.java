package io.spillway.store;

import java.nio.ByteBuffer;

/**
 * A definition found in a store, with the messages under its id.
 *
 * @param horizon the sequence up to which its messages may have been delivered
 */
public record StoredQueue(long id, ByteBuffer definition, long count, long bytes, long horizon) {}
