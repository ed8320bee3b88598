package io.spillway.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** The files of one directory: as they are listed, as they are stored, and the changes between. */
final class Directory {
  /** Gives a file a name in place of the one it had; a null name deletes it. */
  private record Change(Inode file, String name) {
    void applyTo(Map<String, Inode> entries) {
      entries.values().remove(file);
      if (name != null) {
        entries.put(name, file);
      }
    }
  }

  private final Map<String, Inode> listed = new TreeMap<>();
  private final Map<String, Inode> stable = new TreeMap<>();
  private final List<Change> unsynced = new ArrayList<>();

  Directory copy() {
    var copy = new Directory();
    listed.forEach((name, file) -> copy.listed.put(name, file.copy()));
    copy.stable.putAll(copy.listed);
    return copy;
  }

  Map<String, Inode> files() {
    return Collections.unmodifiableMap(listed);
  }

  long allocatedBytes() {
    long bytes = 0;
    for (Inode file : listed.values()) {
      bytes += file.contents().allocatedBytes();
    }
    return bytes;
  }

  void name(Inode file, String name) {
    var change = new Change(file, name);
    change.applyTo(listed);
    unsynced.add(change);
  }

  void delete(Inode file) {
    name(file, null);
  }

  void sync() {
    unsynced.forEach(change -> change.applyTo(stable));
    unsynced.clear();
  }

  void cutPower(BooleanSupplier changeSurvives, BooleanSupplier sectorSurvives) {
    unsynced.removeIf(change -> !changeSurvives.getAsBoolean());
    sync();
    listed.clear();
    listed.putAll(stable);
    listed.values().forEach(file -> file.cutPower(sectorSurvives));
  }
}
