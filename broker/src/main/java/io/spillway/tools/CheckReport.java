package io.spillway.tools;

import java.util.List;

/** What reading a whole journal found. */
public final class CheckReport {
  private final long records;
  private final long damageCount;
  private final List<Damage> damage;

  CheckReport(long records, long damageCount, List<Damage> damage) {
    this.records = records;
    this.damageCount = damageCount;
    this.damage = List.copyOf(damage);
  }

  public boolean isSound() {
    return damageCount == 0;
  }

  /** Returns how many records were read whole. */
  public long soundRecords() {
    return records;
  }

  /** Returns the damaged stretches in log order: all of them, or the first thousand. */
  public List<Damage> damage() {
    return damage;
  }

  @Override
  public String toString() {
    var text =
        new StringBuilder(records + " sound records, " + damageCount + " damaged stretches.");
    damage.forEach(each -> text.append(System.lineSeparator()).append(each));
    return text.toString();
  }
}
