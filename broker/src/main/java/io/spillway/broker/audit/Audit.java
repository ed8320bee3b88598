package io.spillway.broker.audit;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.spillway.config.Printable;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Writes one line of {@code key=value} fields for each event. What is over an {@link AuditBudget}
 * is counted instead, and the counts are written a minute later. Safe for several threads.
 */
public final class Audit {
  /** The name of the logger, which has refusals at WARN and the rest at INFO. */
  public static final String LOGGER = "io.spillway.audit";

  private static final int MAX_FIELD_LENGTH = 300;
  private static final int MAX_COUNTS = 20;
  private static final String MANY = "*";

  /** How an action ended. */
  public enum Result {
    /** It may take long, and so has a line before the one that says how it ended. */
    STARTED,
    DONE,
    /** For want of a login or a right. */
    REFUSED,
    FAILED
  }

  /** The events that share an allowance. */
  private record Source(@Nullable String user, String host, String action, Result result) {}

  // Each has a budget of its own, so that a flood of refusals or logins hides no change.
  private final AuditBudget changes = new AuditBudget(10_000);
  private final AuditBudget refusals = new AuditBudget(100);
  private final AuditBudget routine = new AuditBudget(100);

  private final BiConsumer<Result, String> out;
  private final LongSupplier nanoTime;
  private final Executor later;
  private final Map<Source, Long> skipped = new LinkedHashMap<>(); // Guarded by this.

  public Audit() {
    this(
        Audit::log,
        System::nanoTime,
        work -> CompletableFuture.delayedExecutor(1, MINUTES).execute(work));
  }

  Audit(BiConsumer<Result, String> out, LongSupplier nanoTime, Executor later) {
    this.out = out;
    this.nanoTime = nanoTime;
    this.later = later;
  }

  /**
   * Records something that changes nothing, such as a login.
   *
   * @param action a constant word, and never a client's text
   * @param target empty if there is none, as the detail may be
   */
  public void record(Actor actor, String action, String target, Result result, String detail) {
    write(result == Result.REFUSED ? refusals : routine, actor, action, target, result, detail);
  }

  /** As {@link #record}, for an action that changes the broker or its messages. */
  public void recordChange(
      Actor actor, String action, String target, Result result, String detail) {
    if (result == Result.DONE || result == Result.FAILED) {
      write(changes, actor, action, target, result, detail);
    } else {
      record(actor, action, target, result, detail);
    }
  }

  private void write(
      AuditBudget budget, Actor actor, String action, String target, Result result, String detail) {
    // A client that is refused may have made its name up, and could make up another each time.
    String user = result == Result.REFUSED && action.equals("login") ? MANY : actor.user();
    var source = new Source(user, actor.host(), action, result);
    if (budget.admit(source, nanoTime.getAsLong())) {
      out.accept(
          result,
          fields(actor.user(), actor.address(), action, result)
              + (target.isEmpty() ? "" : " target=" + quote(target))
              + (detail.isEmpty() ? "" : " detail=" + quote(detail)));
    } else {
      skip(source);
    }
  }

  private synchronized void skip(Source source) {
    if (skipped.isEmpty()) {
      later.execute(this::flush);
    }
    boolean fits = skipped.size() < MAX_COUNTS || skipped.containsKey(source);
    skipped.merge(fits ? source : new Source(MANY, MANY, MANY, source.result()), 1L, Long::sum);
  }

  /** Writes the counts of the events that have had no line. */
  public void flush() {
    Map<Source, Long> counts;
    synchronized (this) {
      counts = new LinkedHashMap<>(skipped);
      skipped.clear();
    }
    counts.forEach(
        (it, count) ->
            out.accept(
                it.result(),
                fields(it.user(), it.host(), it.action(), it.result()) + " skipped=" + count));
  }

  private static void log(Result result, String line) {
    if (result == Result.REFUSED) {
      LoggerFactory.getLogger(LOGGER).warn("{}", line);
    } else {
      LoggerFactory.getLogger(LOGGER).info("{}", line);
    }
  }

  private static String fields(@Nullable String user, String from, String action, Result result) {
    return "user=%s from=%s action=%s result=%s"
        .formatted(
            user == null ? "-" : quote(user),
            from.isEmpty() ? "-" : quote(from),
            action,
            result.name().toLowerCase(Locale.ROOT));
  }

  /** Returns a JSON string, so that no text can end its field or its line. */
  private static String quote(String text) {
    var quoted = new StringBuilder("\"");
    int at = 0;
    while (at < text.length() && quoted.length() <= MAX_FIELD_LENGTH) {
      int next = text.offsetByCodePoints(at, 1);
      String letter = text.substring(at, next);
      quoted.append("\"\\".contains(letter) ? "\\" + letter : Printable.escape(letter));
      at = next;
    }
    return quoted + (at < text.length() ? "...\"" : "\"");
  }
}
