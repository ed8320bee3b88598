package io.spillway.journal;

import java.nio.ByteBuffer;

/**
 * A record that was read and whose checksum holds.
 *
 * @param payload a view that is valid only until its reader moves on
 */
public record JournalRecord(long position, ByteBuffer payload) {}
