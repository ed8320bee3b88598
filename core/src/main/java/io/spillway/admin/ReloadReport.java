package io.spillway.admin;

import java.util.List;

/**
 * What a reload has done, in lines for people. None holds a password.
 *
 * @param changed what is in force now, and was not before
 * @param needsRestart what the settings ask for, and is not in force until the next start
 * @param notes what has become of open connections
 */
public record ReloadReport(List<String> changed, List<String> needsRestart, List<String> notes) {
  public ReloadReport {
    changed = List.copyOf(changed);
    needsRestart = List.copyOf(needsRestart);
    notes = List.copyOf(notes);
  }

  /** Returns it all in one line. */
  public String summary() {
    return (changed.isEmpty() ? "Nothing has changed" : String.join("; ", changed))
        + (needsRestart.isEmpty() ? "" : "; " + needsRestart.size() + " more at a restart");
  }
}
