package io.spillway.admin;

import java.util.List;

/**
 * What a purge, move or retry would do if it were made now.
 *
 * @param messages how many it would destroy or move
 * @param skipped how many a retry would leave where they are
 * @param dropped how many its targets would destroy to make room, under {@code
 *     whenFull=dropOldest}. For {@code maxBytes} it is an estimate.
 * @param target the name of a move's queue as the broker reads it; otherwise empty
 * @param warnings sentences on whatever else it would do: create a queue, drop or skip messages, or
 *     meet a limit
 * @param asOf for {@link Selection#asOf}
 */
public record Preview(
    long messages, long skipped, long dropped, String target, List<String> warnings, String asOf) {}
