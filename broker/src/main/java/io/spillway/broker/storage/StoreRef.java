package io.spillway.broker.storage;

/**
 * Names one of a broker's stores, which need not be open yet: the journal, or an I/O manager's
 * spill files. {@link Storage#ref} returns one.
 *
 * @param tier {@link StorageTier#JOURNAL} or {@link StorageTier#SPILL}
 * @param manager the one on whose volume it lies
 */
public record StoreRef(StorageTier tier, IoManager manager) {}
