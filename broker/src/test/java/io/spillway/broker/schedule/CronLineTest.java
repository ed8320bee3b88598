package io.spillway.broker.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronLineTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 1 7 *         | 2027-01-15T08:00:30Z | 2027-07-01T00:00Z 2028-07-01T00:00Z
          * * * * *         | 2027-01-15T08:00:00Z | 2027-01-15T08:01Z 2027-01-15T08:02Z
          * * * * *         | 2027-01-15T08:00:59.999Z | 2027-01-15T08:01Z
          ? ? ? ? ?         | 2027-01-15T08:00:00Z | 2027-01-15T08:01Z
          0 0 29 2 *        | 2096-03-01T00:00:00Z | 2104-02-29T00:00Z
          0 0 31 * *        | 2027-01-31T00:00:00Z | 2027-03-31T00:00Z 2027-05-31T00:00Z
          0 9 * * 0         | 2027-01-15T08:00:00Z | 2027-01-17T09:00Z 2027-01-24T09:00Z
          0 9 * * 7         | 2027-01-15T08:00:00Z | 2027-01-17T09:00Z
          0 9 * * 5-7       | 2027-01-15T09:00:00Z | 2027-01-16T09:00Z 2027-01-17T09:00Z 2027-01-22T09:00Z
          0 9 * * 0-1       | 2027-01-15T09:00:00Z | 2027-01-17T09:00Z 2027-01-18T09:00Z 2027-01-24T09:00Z
          0 9 * * 0-6       | 2027-01-15T09:00:00Z | 2027-01-16T09:00Z 2027-01-17T09:00Z 2027-01-18T09:00Z
          0 9 * FEB MON-TUE | 2027-01-15T08:00:00Z | 2027-02-01T09:00Z 2027-02-02T09:00Z 2027-02-08T09:00Z
          0 0 20 * 1        | 2027-01-15T08:00:00Z | 2027-01-18T00:00Z 2027-01-20T00:00Z 2027-01-25T00:00Z
          0 0 1 */3 *       | 2027-01-15T08:00:00Z | 2027-03-01T00:00Z 2027-06-01T00:00Z
          0 0 */10 * *      | 2027-01-15T08:00:00Z | 2027-01-20T00:00Z 2027-01-30T00:00Z 2027-02-10T00:00Z
          5-25/10 * * * *   | 2027-01-15T08:00:00Z | 2027-01-15T08:10Z 2027-01-15T08:20Z 2027-01-15T09:10Z
          0/5 * * * *       | 2027-01-15T08:00:00Z | 2027-01-15T09:00Z
          """)
  void aLineHasTheseTimes(String line, Instant from, String expected) {
    assertTimes(line, ZoneOffset.UTC, from, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 1 7 *  | 2027-01-15T08:00:00Z | 2027-07-01T00:00+02:00
          30 * 1 7 * | 2027-01-15T08:00:00Z | 2027-07-01T00:30+02:00
          30 2 * * * | 2027-03-27T12:00:00Z | 2027-03-28T03:30+02:00 2027-03-29T02:30+02:00
          30 2 * * * | 2027-10-30T12:00:00Z | 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00
          30 2 * * * | 2027-10-31T01:10:00Z | 2027-11-01T02:30+01:00
          0 * * * *  | 2027-03-27T23:30:00Z | 2027-03-28T01:00+01:00 2027-03-28T03:00+02:00 2027-03-28T04:00+02:00
          0 * * * *  | 2027-10-30T23:30:00Z | 2027-10-31T02:00+02:00 2027-10-31T02:00+01:00 2027-10-31T03:00+01:00
          """)
  void aChangeOfTheClocksLosesAndRepeatsNothing(String line, Instant from, String expected) {
    assertTimes(line, BERLIN, from, expected);
  }

  private static void assertTimes(String line, ZoneId zone, Instant from, String expected) {
    long time = from.toEpochMilli();
    for (String next : expected.split(" ", -1)) {
      time = CronLine.parse(line).nextAfter(time, zone);
      assertThat(Instant.ofEpochMilli(time)).isEqualTo(OffsetDateTime.parse(next).toInstant());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 12 * * ?  | has 6
          @daily        | has 1
          60 * * * *    | 60
          0 24 * * *    | 24
          0 0 0 * *     | 0
          0 0 1 13 *    | 13
          0 0 * * 8     | 8
          0 0 L * *     | L
          30-10 * * * * | 30
          0 0 * * 5-2   | 5
          x * * * *     | X
          */0 * * * *   | a step is a number from 1 up
          */5,7 * * * * | comes last
          1/5 * * * *   | there are none
          0-70/5 * * * * | from 0 to 59
          0 0 30 2 *    | No such time
          0 0 31 4,6 *  | No such time
          """)
  void aBadLineIsRefusedWithTheCause(String line, String cause) {
    assertThatThrownBy(() -> CronLine.parse(line).nextAfter(1_800_000_000_000L, BERLIN))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aLineHasALimit() {
    assertThatThrownBy(() -> CronLine.parse("1,".repeat(500) + "1 * * * *"))
        .hasMessageContaining("over 1000 characters");
  }

  @Test
  void randomLinesAgreeWithASearchOfTheCalendar() {
    var random = new Random(1);
    int[][] bounds = {{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}};
    for (int round = 0; round < 2000; round++) {
      List<String> fields = new ArrayList<>();
      List<SortedSet<Integer>> values = new ArrayList<>();
      for (int[] bound : bounds) {
        values.add(new TreeSet<>());
        fields.add(randomField(random, bound[0], bound[1], values.get(values.size() - 1)));
      }
      String line = String.join(" ", fields);
      var from = LocalDateTime.of(2027, 1, 1, 0, 0).plusMinutes(random.nextInt(1_000_000));
      boolean eitherDay = !fields.get(2).equals("*") && !fields.get(4).equals("*");
      LocalDateTime expected = search(values, eitherDay, from);
      if (expected != null) {
        long next =
            CronLine.parse(line)
                .nextAfter(from.toInstant(ZoneOffset.UTC).toEpochMilli(), ZoneOffset.UTC);
        assertThat(Instant.ofEpochMilli(next))
            .as("%s after %s", line, from)
            .isEqualTo(expected.toInstant(ZoneOffset.UTC));
      }
    }
  }

  private static String randomField(Random random, int min, int max, SortedSet<Integer> values) {
    int kind = random.nextInt(4);
    int first = kind == 0 ? min : random.nextInt(min, max + 1);
    int last = kind == 0 ? max : random.nextInt(first, max + 1);
    if (kind > 1) {
      values.addAll(kind == 2 ? List.of(first) : List.of(first, last));
      return values.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
    for (int value = first; value <= last; value++) {
      values.add(value);
    }
    return kind == 0 ? "*" : first + "-" + last;
  }

  private static LocalDateTime search(
      List<SortedSet<Integer>> values, boolean eitherDay, LocalDateTime from) {
    for (LocalDate day = from.toLocalDate(); day.getYear() < 2040; day = day.plusDays(1)) {
      boolean ofMonth = values.get(2).contains(day.getDayOfMonth());
      boolean ofWeek = values.get(4).contains(day.getDayOfWeek().getValue() % 7);
      if (values.get(3).contains(day.getMonthValue())
          && (eitherDay ? ofMonth || ofWeek : ofMonth && ofWeek)) {
        for (int hour : values.get(1)) {
          for (int minute : values.get(0)) {
            if (day.atTime(hour, minute).isAfter(from)) {
              return day.atTime(hour, minute);
            }
          }
        }
      }
    }
    return null;
  }
}
