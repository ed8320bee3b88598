package io.spillway.store;

/**
 * What opening a store took.
 *
 * @param rebuiltIndex whether the index was missing or damaged, and was made anew from the journal
 * @param replayedCommands how many commands were read from the journal
 */
public record RecoveryReport(boolean rebuiltIndex, long replayedCommands) {}
