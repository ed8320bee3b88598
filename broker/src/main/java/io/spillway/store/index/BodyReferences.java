package io.spillway.store.index;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.message.BodyPointer;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which body files one index's entries point to. The counts follow from the entries alone, so the
 * journal needs no command for them, and a rebuild gives the same counts.
 */
public final class BodyReferences {
  // A row of the first tree.
  private static final int ID_HIGH = 1;
  private static final int ID_LOW = 2;
  private static final int RECORD_BODY_LENGTH = 3;
  private static final int ENTRIES = 4;

  // A row of the second.
  private static final int LENGTH = 2;
  private static final int RECORDS = 3;

  private static final int ID_ROW_WORDS = 4;
  private static final int ROWS_PER_READ = 1024;

  private final Tree byLocation;
  private final Tree byId;
  private BodyListener listener = BodyListener.NONE;
  private boolean any;

  /** Null until somebody asks, so that a start need not count. */
  private @Nullable Totals totals;

  /** How many bodies entries point to, and the sum of their lengths. */
  public record Totals(long files, long bytes) {
    public static final Totals NONE = new Totals(0, 0);

    public Totals plus(Totals more) {
      return new Totals(files + more.files, bytes + more.bytes);
    }
  }

  BodyReferences(Index index) {
    byLocation = TreeLayout.bodiesByLocation(index);
    byId = TreeLayout.bodiesById(index);
    any = !byId.isEmpty();
  }

  public void setListener(BodyListener listener) {
    this.listener = listener;
  }

  /** Tells whether any entry points to a body. */
  boolean any() {
    return any;
  }

  /** Returns the length of a body, if any entry points to it. */
  public OptionalLong lengthOf(UUID id) {
    long[] row = rowOf(id);
    return any && byId.get(row) ? OptionalLong.of(row[LENGTH]) : OptionalLong.empty();
  }

  /** Returns some of the bodies that follow one, or with null the first; none at the end. */
  public List<BodyPointer> after(@Nullable BodyPointer last) {
    long[] from = last == null ? new long[] {Long.MIN_VALUE, Long.MIN_VALUE} : rowOf(last.id());
    long[] rows = new long[ID_ROW_WORDS * ROWS_PER_READ];
    return IntStream.range(0, byId.scan(from, rows, ROWS_PER_READ))
        .map(row -> row * ID_ROW_WORDS)
        .mapToObj(at -> new BodyPointer(new UUID(rows[at], rows[at + 1]), rows[at + LENGTH]))
        .filter(body -> !body.equals(last))
        .toList();
  }

  public Totals totals() {
    if (totals == null) {
      Totals sum = Totals.NONE;
      for (List<BodyPointer> some = after(null);
          !some.isEmpty();
          some = after(some.get(some.size() - 1))) {
        sum = sum.plus(new Totals(some.size(), some.stream().mapToLong(BodyPointer::length).sum()));
      }
      totals = sum;
    }
    return totals;
  }

  /** Returns the pointer in the record at a location, of which there must be an entry. */
  BodyPointer at(long location) {
    long[] row = {location, 0, 0, 0, 0};
    if (!byLocation.get(row)) {
      throw new IllegalStateException("The index has no body for the record at " + location);
    }
    return new BodyPointer(new UUID(row[ID_HIGH], row[ID_LOW]), row[RECORD_BODY_LENGTH]);
  }

  /** Counts an entry in, with a change of 1, or out, with -1. */
  void count(IndexEntry entry, int change) {
    BodyPointer body = entry.body();
    if (body == null) {
      return;
    }
    UUID id = body.id();
    long[] row = {
      entry.location(), id.getMostSignificantBits(), id.getLeastSignificantBits(), body.length(), 0
    };
    boolean known = byLocation.get(row);
    if (!add(byLocation, row, ENTRIES, change) || !known) {
      countRecord(body, change);
    }
  }

  private void countRecord(BodyPointer body, int change) {
    long[] row = rowOf(body.id());
    boolean known = byId.get(row);
    row[LENGTH] = body.length();
    boolean kept = add(byId, row, RECORDS, change);
    if (!kept) {
      listener.released(body.id());
    }
    if (totals != null && kept != known) {
      totals = totals.plus(new Totals(change, change * body.length()));
    }
    any = !byId.isEmpty();
  }

  /** Adds to the count in a row, and tells whether the row is still there. */
  private static boolean add(Tree tree, long[] row, int word, int change) {
    row[word] += change;
    if (row[word] > 0) {
      tree.put(row);
      return true;
    }
    tree.remove(row);
    return false;
  }

  private static long[] rowOf(UUID id) {
    return new long[] {id.getMostSignificantBits(), id.getLeastSignificantBits(), 0, 0};
  }
}
