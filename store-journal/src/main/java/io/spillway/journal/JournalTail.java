package io.spillway.journal;

/**
 * Where the log really ends, found by reading its last segment.
 *
 * <p>Every earlier segment was synced before the next was begun, so only the last can be torn.
 * Reading stops at the first invalid frame. Sectors reach the disk in any order, so a valid record
 * beyond that frame proves nothing. Only the later batch headers decide what the damage means:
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
    long limit = files.endOfFile(last.number());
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
        throw files.badRecord(damage);
      }
    }
    return new JournalTail(end, Math.min(synced, end), oldest);
  }
}
