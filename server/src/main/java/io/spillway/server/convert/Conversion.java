package io.spillway.server.convert;

import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.config.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The settings that have been found so far, and the notes on what has none. For one thread. */
final class Conversion {
  /** What a note means for the user. */
  enum Level {
    /** It has no setting, and that could change a result. */
    LEFT,
    /** It has no setting, and needs none. */
    NOT_NEEDED,
    /** It has settings, which rest on something that the file does not say. */
    ASSUMED
  }

  /** What is said about one node. */
  record Note(Level level, int line, String subject, String reason) {}

  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Set<Note> notes = new LinkedHashSet<>();
  private final Path directory;

  /** Takes the directory of the XML file. */
  Conversion(Path directory) {
    this.directory = directory;
  }

  Path directory() {
    return directory;
  }

  Map<String, String> settings() {
    return settings;
  }

  List<Note> notes(Level level) {
    return notes.stream()
        .filter(note -> note.level == level)
        .sorted(Comparator.comparingInt(Note::line))
        .toList();
  }

  void set(Setting setting, Object value) {
    set(setting.key(), value);
  }

  /** Throws {@link IllegalArgumentException} if the server would refuse the key or the value. */
  void set(String key, Object value) {
    check(key, value);
    settings.put(key, value.toString());
  }

  static Settings check(String key, Object value) {
    return Settings.none().with(key, value.toString());
  }

  /** As {@link #set}, for a size that must fit the heap, which is taken to be this JVM's. */
  void setWithinHeap(Setting setting, long bytes) {
    check(setting.key(), Units.formatSize(bytes)).broker("server");
    set(setting, Units.formatSize(bytes));
  }

  /** Returns what the settings so far say, with the default where they are silent. */
  String valueOf(Setting setting) {
    return settings.getOrDefault(setting.key(), setting.defaultText());
  }

  static String duration(long millis) {
    return millis == 0 ? "0" : Units.formatDuration(Duration.ofMillis(millis));
  }

  void note(Level level, Node node, String reason) {
    notes.add(new Note(level, node.line(), node.toString(), reason));
  }

  void left(Node node, String reason) {
    note(Level.LEFT, node, reason);
  }

  /** Returns the result of a step, and drops the notes that it makes. */
  <T> T withoutNotes(Supplier<T> step) {
    Set<Note> before = new HashSet<>(notes);
    T result = step.get();
    notes.retainAll(before);
    return result;
  }

  /** Writes one note for a node and all that is in it. */
  void noteWhole(Level level, Node node, String reason) {
    String inside = node.descendants().map(Node::name).distinct().collect(Collectors.joining(", "));
    String subject = node + (inside.isEmpty() ? "" : " (with " + inside + ")");
    notes.add(new Note(level, node.line(), subject, reason));
    node.takeWhole();
  }

  /**
   * Runs the conversion of one node. If that throws {@link IllegalArgumentException}, the node is
   * left, with the exception's message as the reason.
   */
  boolean attempt(Node node, Consumer<Node> step) {
    try {
      step.accept(node);
      return true;
    } catch (IllegalArgumentException e) {
      noteWhole(Level.LEFT, node, String.valueOf(e.getMessage()));
      return false;
    }
  }

  /** Converts the first child of that name, if there is one. */
  void child(Node parent, String name, Consumer<Node> step) {
    parent.get(name).ifPresent(node -> attempt(node, step));
  }

  void each(List<Node> nodes, Consumer<Node> step) {
    nodes.forEach(node -> attempt(node, step));
  }

  /** Copies a child that is true or false, unless it gives the setting's default. */
  void flag(Node parent, String name, Setting setting) {
    child(
        parent,
        name,
        node -> {
          if (node.flag() != Boolean.parseBoolean(setting.defaultText())) {
            set(setting, node.flag());
          }
        });
  }

  /** Gives Spillway a directory beside the old one, which will be deleted one day. */
  void dataBeside(Node oldDirectory) {
    String old = oldDirectory.written();
    try {
      old = oldDirectory.text();
    } catch (IllegalArgumentException unresolved) {
      // The note below covers this too: the old directory's name is not needed.
    }
    if (old.matches("(/|[A-Za-z]:[/\\\\])[^$]*[^/\\\\.$][/\\\\]?")) {
      set(Setting.DATA_DIR, old.replaceFirst("[/\\\\]$", "") + "-spillway");
    } else {
      note(
          Level.NOT_NEEDED,
          oldDirectory,
          "Spillway needs a new directory. Set dataDir, or it is spillway-data/server.");
    }
  }

  /** Sets memoryLimit if it fits. It only sizes a cache, so no result depends on it. */
  void memoryLimit(Node limit) {
    long bytes = limit.bytes();
    if (bytes > 0 && bytes <= Runtime.getRuntime().maxMemory() / 2) {
      setWithinHeap(Setting.MEMORY_LIMIT, bytes);
    } else {
      note(
          Level.NOT_NEEDED,
          limit,
          "It is no limit, or is over half of this JVM's heap. memoryLimit only sizes a cache.");
    }
  }
}
