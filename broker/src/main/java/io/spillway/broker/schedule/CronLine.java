package io.spillway.broker.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.spillway.config.Printable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Five cron fields, as ActiveMQ Classic reads them. Immutable. */
final class CronLine {
  private static final int MAX_LENGTH = 1000;
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
  private static final Pattern RANGE = Pattern.compile("(\\d{1,2})(?:-(\\d{1,2}))?");
  private static final List<Field> FIELDS =
      List.of(
          new Field("minute", 0, 59),
          new Field("hour", 0, 23),
          new Field("day of the month", 1, 31),
          new Field("month", 1, 12),
          new Field("day of the week", 0, 7));

  private final ExecutionTime times;
  private final boolean everyHour;

  private record Field(String name, int min, int max) {}

  private CronLine(ExecutionTime times, boolean everyHour) {
    this.times = times;
    this.everyHour = everyHour;
  }

  /**
   * Reads a line.
   *
   * @throws IllegalArgumentException with the cause, if it is malformed
   */
  static CronLine parse(String line) {
    if (line.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("It has over " + MAX_LENGTH + " characters.");
    }
    String[] fields = line.strip().split("\\s+", -1);
    if (fields.length != FIELDS.size()) {
      throw new IllegalArgumentException(
          "It needs 5 fields (minute, hour, day of the month, month, day of the week), and has %s."
              .formatted(fields.length));
    }
    for (int i = 0; i < fields.length; i++) {
      fields[i] = fields[i].equals("?") ? "*" : withoutStep(fields[i], FIELDS.get(i));
    }
    try {
      return new CronLine(
          ExecutionTime.forCron(PARSER.parse(String.join(" ", fields))), fields[1].equals("*"));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(Printable.escape(String.valueOf(e.getMessage())), e);
    }
  }

  /**
   * Turns a step into a list. In Classic a step keeps the values that it divides, so every third
   * month starts with March. The library, like Unix, would count from January.
   */
  private static String withoutStep(String text, Field field) {
    int slash = text.indexOf('/');
    if (slash < 0) {
      return text;
    }
    String stepText = text.substring(slash + 1);
    if (!stepText.matches("0?[1-9]\\d{0,3}")) {
      throw malformed(text, field, "a step is a number from 1 up, and comes last");
    }
    int step = Integer.parseInt(stepText);
    String values =
        Stream.of(text.substring(0, slash).split(",", -1))
            .flatMapToInt(range -> valuesOf(range, text, field))
            .filter(value -> value % step == 0)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(","));
    if (values.isEmpty()) {
      throw malformed(text, field, "a step keeps the values that it divides, and there are none");
    }
    return values;
  }

  private static IntStream valuesOf(String range, String text, Field field) {
    if (range.equals("*") || range.equals("?")) {
      // Sunday is both 0 and 7, and must be counted only as 0.
      return IntStream.rangeClosed(field.min(), field.max() == 7 ? 6 : field.max());
    }
    Matcher bounds = RANGE.matcher(range);
    if (!bounds.matches()) {
      throw malformed(text, field, "a step follows *, a number, or a range of numbers");
    }
    int first = Integer.parseInt(bounds.group(1));
    int last = bounds.group(2) == null ? first : Integer.parseInt(bounds.group(2));
    if (first < field.min() || last > field.max()) {
      throw malformed(text, field, "its values are from " + field.min() + " to " + field.max());
    }
    return IntStream.rangeClosed(first, last);
  }

  private static IllegalArgumentException malformed(String text, Field field, String rule) {
    return new IllegalArgumentException(
        "The %s cannot be %s: %s.".formatted(field.name(), Printable.quote(text), rule));
  }

  /**
   * Returns the first of its times that is later than a given one. When the clocks change, a line
   * for every hour follows real time, and any other has each of its local times once.
   *
   * @throws IllegalArgumentException if there is none, as for 30 February
   */
  long nextAfter(long millis, ZoneId zone) {
    Instant after = Instant.ofEpochMilli(millis);
    return (everyHour ? nextInRealTime(after, zone) : nextInLocalTime(after, zone)).toEpochMilli();
  }

  private Instant nextInLocalTime(Instant after, ZoneId zone) {
    LocalDateTime local = LocalDateTime.ofInstant(after, zone);
    Instant next;
    do {
      local = nextLocal(local);
      next = local.atZone(zone).toInstant();
    } while (!next.isAfter(after));
    return next;
  }

  private Instant nextInRealTime(Instant after, ZoneId zone) {
    Instant from = after;
    ZoneOffset offset = zone.getRules().getOffset(after);
    ZoneOffsetTransition change = zone.getRules().nextTransition(after);
    while (true) {
      Instant next = nextLocal(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
      if (change == null || next.isBefore(change.getInstant())) {
        return next;
      }
      from = change.getInstant().minusSeconds(1);
      offset = change.getOffsetAfter();
      change = zone.getRules().nextTransition(change.getInstant());
    }
  }

  /** The library is asked in UTC, where the clocks never change. */
  private LocalDateTime nextLocal(LocalDateTime after) {
    return times
        .nextExecution(after.withSecond(0).withNano(0).atZone(ZoneOffset.UTC))
        .orElseThrow(() -> new IllegalArgumentException("No such time will come."))
        .toLocalDateTime();
  }
}
