package io.spillway.config;

import java.util.List;

/** What the server's log holds, and in which form. {@link Setting} says what each means. */
public record LogSettings(Level level, Level libraryLevel, Format format) {
  static final ValueType LEVEL =
      ValueType.choice(Level.values(), "error, warn, info, debug or trace");

  /** The least severe events that are logged. */
  public enum Level {
    ERROR,
    WARN,
    INFO,
    DEBUG,
    TRACE
  }

  /** The form of a line. */
  public enum Format {
    TEXT,
    JSON
  }

  public static LogSettings of(Settings given) {
    return new LogSettings(
        (Level) given.valueOf(Setting.LOG_LEVEL),
        (Level) given.valueOf(Setting.LIBRARY_LOG_LEVEL),
        (Format) given.valueOf(Setting.LOG_FORMAT));
  }

  /** Refuses these settings, for a listener in an application, whose logger is not Spillway's. */
  public static void refuseAny(Settings given) {
    for (Setting setting :
        List.of(Setting.LOG_LEVEL, Setting.LIBRARY_LOG_LEVEL, Setting.LOG_FORMAT)) {
      if (given.given(setting) != null) {
        throw new IllegalArgumentException(
            "Setting '%s' is for the server's own log. In an application, configure its logger for io.spillway."
                .formatted(setting.key()));
      }
    }
  }
}
