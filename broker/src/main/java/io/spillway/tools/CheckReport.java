package io.spillway.tools;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What reading a whole journal, and the bodies that it points to, found. */
public final class CheckReport {
  private static final int ORPHANS_SHOWN = 10;

  private final long records;
  private final long damageCount;
  private final List<Damage> damage;
  private final Bodies bodies;

  /** The counts are of all the files, and the lists hold at most the first thousand. */
  record Bodies(
      long sound, long damaged, List<Damage> damage, long orphanCount, List<Path> orphans) {}

  CheckReport(long records, long damageCount, List<Damage> damage, Bodies bodies) {
    this.records = records;
    this.damageCount = damageCount;
    this.damage = Stream.concat(damage.stream(), bodies.damage().stream()).toList();
    this.bodies = bodies;
  }

  public boolean isSound() {
    return damageCount == 0 && bodies.damaged() == 0;
  }

  /** Returns how many records were read whole. */
  public long soundRecords() {
    return records;
  }

  /** Returns how many body files were read whole. */
  public long soundBodies() {
    return bodies.sound();
  }

  /**
   * Returns the journal's damaged stretches in log order, and then the bodies that are damaged or
   * missing: at most a thousand of each.
   */
  public List<Damage> damage() {
    return damage;
  }

  /**
   * Returns at most a thousand of the body files that no persistent message points to. They are not
   * damage: a start deletes those that no non-persistent message needs.
   */
  public List<Path> orphanBodies() {
    return List.copyOf(bodies.orphans());
  }

  @Override
  public String toString() {
    Stream.Builder<Object> lines = Stream.builder();
    lines.add(records + " sound records, " + damageCount + " damaged stretches.");
    if (bodies.sound() + bodies.damaged() + bodies.orphanCount() > 0) {
      lines.add(
          "%s sound bodies, %s damaged or missing, %s that no persistent message points to."
              .formatted(bodies.sound(), bodies.damaged(), bodies.orphanCount()));
    }
    damage.forEach(lines::add);
    bodies.orphans().stream()
        .limit(ORPHANS_SHOWN)
        .forEach(file -> lines.add(file + ": no persistent message points to it."));
    return String.join(System.lineSeparator(), lines.build().map(String::valueOf).toList());
  }
}
