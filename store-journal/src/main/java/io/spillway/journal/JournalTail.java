package io.spillway.journal;

/**
 * Where the log really ends, found by reading its last segment.
 *
 * <p>Every earlier segment was synced before the next was begun, so only the last can be torn.
 * Reading stops at the first frame that is not valid. What that means is decided by the batch
 * headers beyond it, since sectors land in any order and a valid frame there proves nothing:
 *
 * <pre>
 * a later header says that the log was synced past this point   corruption: throw
 * none does                                                      a torn tail: cut it
 * </pre>
 *
 * @param end just past the last whole atomic append
 * @param synced how far the last segment is known to have been synced
 * @param oldestSegment the first segment that is still part of the log
 */
record JournalTail(long end, long synced, int oldestSegment) {
  static JournalTail find(SegmentFiles files, SegmentHeader last) {
    long end = Position.of(last.number(), SegmentHeader.BYTES);
    long limit = Position.of(last.number(), Math.min(files.size(last.number()), 0xFFFF_FFFFL));
    long synced = end;
    int oldest = last.oldestSegment();
    var scanner = new FrameScanner(files, new Frames(last.storeId()), end, limit);
    while (scanner.atValidFrame()) {
      if (scanner.isBatchHeader()) {
        synced = Math.max(synced, Frames.syncedPosition(scanner.payload()));
        oldest = Frames.oldestSegment(scanner.payload());
      }
      boolean continues = scanner.continues();
      scanner.skipFrame();
      if (scanner.position() > limit) {
        break; // The file ends within this frame's padding.
      }
      end = continues ? end : scanner.position();
    }
    long damage = scanner.position();
    for (; scanner.seekBatchHeader(); scanner.skipFrame()) {
      if (Frames.syncedPosition(scanner.payload()) > damage) {
        throw files.corrupt(damage, "a record that had been synced fails its checksum");
      }
    }
    return new JournalTail(end, Math.min(synced, end), oldest);
  }
}
