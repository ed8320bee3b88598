package io.spillway.tck;

import java.time.Duration;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a test ended.
 *
 * @param failure null if it passed
 */
record TestResult(TckTest test, Duration time, @Nullable Throwable failure) {
  /** Returns the failure and its causes, a line each, since the TCK wraps what went wrong. */
  String summary() {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(10)
        .map(String::valueOf)
        .collect(Collectors.joining("\n  caused by "));
  }
}
