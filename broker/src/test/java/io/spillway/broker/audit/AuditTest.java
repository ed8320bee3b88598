package io.spillway.broker.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.audit.Audit.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AuditTest {
  private static final String TEXT = "\"(?:[^\"\\\\\\p{Cc}\\p{Cf}\\p{Zl}]|\\\\[\"\\\\nrtu])*+\"";
  private static final Pattern LINE =
      Pattern.compile(
          "user=%1$s from=- action=purge result=done target=%1$s detail=%1$s".formatted(TEXT));

  private final List<String> lines = new ArrayList<>();
  private final List<Runnable> due = new ArrayList<>();
  private long nanos;
  private final Audit audit = new Audit((result, line) -> lines.add(line), () -> nanos, due::add);

  @Test
  void noTextCanEndItsFieldOrItsLineOrMakeItLong() {
    String[] pieces = {"\"", "\\", "\n", "\r", "\u2028", "\u202e", "\u001b", "\ud83d", "😀", " a="};
    var random = new Random(1);
    for (int round = 0; round < 300; round++) {
      var text = new StringBuilder("x");
      random.ints(random.nextInt(400), 0, pieces.length).forEach(i -> text.append(pieces[i]));
      String given = text.toString();
      audit.recordChange(new Actor(given, ""), "purge", given, Result.DONE, given);
    }

    assertThat(lines)
        .hasSize(300)
        .allSatisfy(line -> assertThat(line).matches(LINE).hasSizeLessThan(1100));
  }

  @Test
  void aHostThatInventsNamesGetsOneAllowanceAndLeavesOthersTheirs() {
    for (int i = 0; i < 5000; i++) {
      audit.record(new Actor("guess" + i, "a:" + i), "login", "", Result.REFUSED, "");
    }
    audit.record(new Actor("ann", "b:1"), "login", "", Result.REFUSED, "");
    due.forEach(Runnable::run);

    assertThat(lines)
        .hasSize(102)
        .endsWith(
            "user=\"ann\" from=\"b:1\" action=login result=refused",
            "user=\"*\" from=\"a\" action=login result=refused skipped=4900");
  }

  @Test
  void anHourOfRefusalsFromManyHostsIsBoundedLosesNoCountAndHidesNoChange() {
    int events = 0;
    for (int second = 1; second <= 3600; second++) {
      nanos += Duration.ofSeconds(1).toNanos();
      for (int i = 0; i < 20; i++) {
        audit.record(new Actor(null, "host" + events++ + ":1"), "send", "q", Result.REFUSED, "");
      }
      if (second % 60 == 0) {
        audit.flush();
      }
    }
    long counted =
        lines.stream()
            .mapToLong(it -> it.contains("skipped=") ? Long.parseLong(it.replaceAll(".*=", "")) : 1)
            .sum();
    assertThat(counted).isEqualTo(events);
    assertThat(lines).hasSizeLessThanOrEqualTo(1000 + 3600 + 60 * 21);

    audit.recordChange(new Actor("ops", "host1:1"), "delete", "q", Result.DONE, "");
    assertThat(lines).last().asString().contains("action=delete");
  }
}
