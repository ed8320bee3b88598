package io.spillway.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One I/O manager: the settings {@code ioManager.NAME.*}.
 *
 * @param directory an absolute path
 * @param stallTimeout zero if a call waits for the volume as long as it takes
 */
public record IoManagerSettings(
    String name, Path directory, long diskFloor, int threads, Duration stallTimeout) {
  /** The manager that needs no declaration, and lives in the data directory. */
  public static final String DEFAULT = "default";

  static final int MAX_DECLARED = 16;

  /** A name is also that of a folder, on file systems that may ignore case. */
  static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,31}");

  static final String NAME_RULE = "1 to 32 lower-case letters, digits, '-' or '_'";

  /** Returns the default manager, and then the declared ones in the order of their names. */
  static List<IoManagerSettings> of(Settings given, Path dataDir, long diskFloor) {
    List<IoManagerSettings> managers = new ArrayList<>();
    managers.add(
        new IoManagerSettings(
            DEFAULT, dataDir, diskFloor, threadsOf(given, DEFAULT), Duration.ZERO));
    List<String> names =
        given.assignments().stream()
            .map(Assignment::key)
            .filter(key -> key.text().startsWith(SettingKey.IO_MANAGER))
            .map(IoManagerSettings::checkedName)
            .filter(name -> !name.equals(DEFAULT))
            .distinct()
            .sorted()
            .toList();
    if (names.size() > MAX_DECLARED) {
      throw new IllegalArgumentException(
          "There are %s I/O managers, and the limit is %s.".formatted(names.size(), MAX_DECLARED));
    }
    for (String name : names) {
      IoManagerSettings declared = declared(given, name, diskFloor);
      managers.forEach(declared::refuseOverlapWith);
      managers.add(declared);
    }
    given.assignments().stream()
        .filter(each -> each.setting() == Setting.IO_MANAGER)
        .forEach(assignment -> refuseUndeclared(assignment, names));
    return List.copyOf(managers);
  }

  public boolean isDefault() {
    return name.equals(DEFAULT);
  }

  /** Returns these settings with another directory. */
  public IoManagerSettings in(Path other) {
    return new IoManagerSettings(name, other, diskFloor, threads, stallTimeout);
  }

  private static String checkedName(SettingKey key) {
    if (!NAME.matcher(key.qualifier()).matches()) {
      throw new IllegalArgumentException(
          "Setting %s has no valid name for an I/O manager: expected %s."
              .formatted(Printable.quote(key.text()), NAME_RULE));
    }
    if (key.qualifier().equals(DEFAULT) && key.setting() != Setting.IO_MANAGER_THREADS) {
      throw new IllegalArgumentException(
          "Setting %s cannot be given. The default I/O manager shares the journal's dataDir and diskFloor."
              .formatted(Printable.quote(key.text())));
    }
    return key.qualifier();
  }

  private static IoManagerSettings declared(Settings given, String name, long brokersFloor) {
    if (!(valueOf(given, name, Setting.IO_MANAGER_DIR) instanceof Path directory)) {
      throw new IllegalArgumentException(
          "Setting 'ioManager.%s.dir' is missing. An I/O manager needs a directory."
              .formatted(name));
    }
    Object floor = valueOf(given, name, Setting.IO_MANAGER_DISK_FLOOR);
    return new IoManagerSettings(
        name,
        directory,
        (long) requireNonNullElse(floor, brokersFloor),
        threadsOf(given, name),
        (Duration) valueOrDefault(given, name, Setting.IO_MANAGER_STALL_TIMEOUT));
  }

  private void refuseOverlapWith(IoManagerSettings other) {
    if (directory.startsWith(other.directory) || other.directory.startsWith(directory)) {
      throw new IllegalArgumentException(
          "Setting 'ioManager.%s.dir' cannot be %s, which overlaps %s (%s). Give it a directory of its own."
              .formatted(
                  name,
                  Printable.quote(directory.toString()),
                  other.isDefault() ? "dataDir" : "ioManager." + other.name + ".dir",
                  Printable.quote(other.directory.toString())));
    }
  }

  private static void refuseUndeclared(Assignment assignment, List<String> declared) {
    String name = assignment.text();
    if (!name.equals(DEFAULT) && !declared.contains(name)) {
      throw new IllegalArgumentException(
          "Setting %s names an I/O manager that is not declared. Add ioManager.%s.dir=DIR%s."
              .formatted(
                  Printable.quote(assignment.key().text()),
                  name,
                  declared.isEmpty() ? "" : ", or use one of " + String.join(", ", declared)));
    }
  }

  private static int threadsOf(Settings given, String name) {
    return Math.toIntExact((long) valueOrDefault(given, name, Setting.IO_MANAGER_THREADS));
  }

  private static Object valueOrDefault(Settings given, String name, Setting part) {
    return requireNonNullElse(valueOf(given, name, part), part.constantDefault());
  }

  private static @Nullable Object valueOf(Settings given, String name, Setting part) {
    return given.given(part.key().replace("NAME", name));
  }
}
