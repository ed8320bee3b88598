package io.spillway.broker.admin;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.DeadLetterPage;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Selection;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueScan;
import io.spillway.broker.transaction.MessageMover;
import io.spillway.config.Units;
import io.spillway.link.AdminErrors;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import io.spillway.store.body.BodySource;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** What an operator does to the messages of one queue. Rights have been checked by now. */
record QueueActions(Administration broker, ReadBudget reads, Clients clients, MessageQueue queue) {
  private static final long MAX_SELECTOR_BYTES = Runtime.getRuntime().maxMemory() / 64;

  /** With a scan's step, this bounds a page's search: 51,200 messages or 100MB. */
  private static final int MAX_STEPS_PER_PAGE = 200;

  static final long MAX_PAGE_BYTES = (long) MAX_STEPS_PER_PAGE * QueueScan.STEP_BYTES;
  static final int MAX_PAGE_CHARS = 1 << 20;

  MessagePage browse(String selector, String from, int limit) {
    return browse(selector, from, limit, message -> true);
  }

  MessagePage browse(String selector, String from, int limit, Predicate<EncodedMessage> shown) {
    checkPageSize(limit);
    QueueScan scan = scanFrom(selector, from);
    List<MessageInfo> page = new ArrayList<>();
    long chars = 0;
    BodySource bodies = broker.previews();
    for (int step = 0; step < MAX_STEPS_PER_PAGE && !scan.isAtEnd(); step++) {
      // One more than the page takes tells whether there is a next page, and where it starts.
      for (MessageInfo view :
          view(scan, limit + 1L - page.size(), shown, found -> MessageViews.brief(found, bodies))) {
        if (page.size() == limit || chars > MAX_PAGE_CHARS) {
          return new MessagePage(List.copyOf(page), view.position());
        }
        page.add(view);
        chars += MessageViews.weight(view);
      }
      // A step that reads a large message counts as the many that its size would fill.
      step += (int) (scan.lastStepBytes() / QueueScan.STEP_BYTES);
    }
    return new MessagePage(List.copyOf(page), nextOf(scan));
  }

  static void checkPageSize(int limit) {
    if (limit < 1 || limit > BrokerAdmin.MAX_PAGE) {
      throw Refusal.badRequest(
          "A page has from 1 to " + BrokerAdmin.MAX_PAGE + " messages, not " + limit + ".");
    }
  }

  private QueueScan scanFrom(String selector, String from) {
    return from.isEmpty()
        ? scan(Selection.matching(selector))
        : queue.scan(compile(selector), MessagePositions.parse(from), MessageKey.NONE);
  }

  private static String nextOf(QueueScan scan) {
    return scan.isAtEnd() ? "" : MessagePositions.format(scan.cursor());
  }

  /** Groups as many messages as a page's search looks at, or fewer if the groups are many. */
  DeadLetterPage groupDeadLetters(String from) {
    QueueScan scan = scanFrom("", from);
    var groups = new DeadLetterGroups();
    var firstLeftOut = new AtomicLong(MessageKey.NONE);
    for (int step = 0; step < MAX_STEPS_PER_PAGE && !scan.isAtEnd(); step++) {
      reads.look(
          scan,
          () -> {
            for (QueueScan.Found found : scan.look(Long.MAX_VALUE)) {
              if (!groups.offer(found.entry().message())) {
                firstLeftOut.set(found.entry().key());
                return;
              }
            }
          });
      if (firstLeftOut.get() != MessageKey.NONE) {
        return groups.toPage(MessagePositions.format(firstLeftOut.get()));
      }
      step += (int) (scan.lastStepBytes() / QueueScan.STEP_BYTES);
    }
    return groups.toPage(nextOf(scan));
  }

  /** Shows a reader the messages of a scan, for as long as some are still wanted. */
  void readAll(QueueScan scan, LongSupplier wanted, Consumer<EncodedMessage> reader) {
    while (!scan.isAtEnd() && wanted.getAsLong() > 0) {
      reads.look(
          scan,
          () ->
              scan.look(wanted.getAsLong())
                  .forEach(found -> reader.accept(found.entry().message())));
    }
  }

  MessageInfo find(Selection which) {
    for (QueueScan scan = scan(which); !scan.isAtEnd(); ) {
      List<MessageInfo> found =
          view(scan, 1, message -> true, first -> MessageViews.full(first, broker.previews()));
      if (!found.isEmpty()) {
        return found.get(0);
      }
    }
    long inFlight = queue.statistics().inFlight();
    String hint = " " + Phrases.messagesAre(inFlight) + " in flight, where no search looks.";
    throw Refusal.notFound(queue + " has no such message waiting." + (inFlight == 0 ? "" : hint));
  }

  private List<MessageInfo> view(
      QueueScan scan,
      long limit,
      Predicate<EncodedMessage> shown,
      Function<QueueScan.Found, MessageInfo> how) {
    List<MessageInfo> views = new ArrayList<>();
    reads.look(
        scan,
        () ->
            scan.look(limit).stream()
                .filter(found -> shown.test(found.entry().message()))
                .map(how)
                .forEach(views::add));
    return views;
  }

  Outcome purge(Selection which) {
    return purge(which, QueueScan::discard);
  }

  /** Destroys the selected messages that also pass a test. */
  Outcome purge(String selector, Predicate<EncodedMessage> unwanted) {
    return purge(Selection.matching(selector), (scan, limit) -> scan.discardIf(unwanted));
  }

  private Outcome purge(Selection which, ToIntBiFunction<QueueScan, Long> discard) {
    var purged = new AtomicLong();
    QueueScan scan = scan(which);
    Runnable step = () -> purged.addAndGet(discard.applyAsInt(scan, which.limit() - purged.get()));
    repeat(
        "purged",
        () -> Outcome.of(purged.get()),
        () -> scan.isAtEnd() || purged.get() == which.limit(),
        () -> reads.look(scan, () -> broker.step(step)));
    broker.awaitDurable();
    broker.reclaimDisk();
    return Outcome.of(purged.get());
  }

  Outcome move(Selection which, MessageMover mover) {
    QueueScan scan = scan(which);
    Runnable step = () -> mover.step(scan, which.limit() - mover.moved());
    repeat(
        "moved",
        mover::outcome,
        () -> scan.isAtEnd() || mover.moved() == which.limit(),
        () -> reads.move(scan, () -> broker.step(step)));
    return mover.outcome();
  }

  /** Takes steps until the work is done. A failure says how much of it stands. */
  private void repeat(String verb, Supplier<Outcome> soFar, BooleanSupplier isDone, Runnable step) {
    try {
      while (!isDone.getAsBoolean()) {
        step.run();
      }
    } catch (RuntimeException e) {
      AdminException cause = AdminErrors.from(e);
      Outcome outcome = soFar.get();
      String done =
          Phrases.count(outcome.messages(), "message") + " had been " + verb + " by then.";
      if (outcome.dropped() > 0) {
        done += " " + Phrases.count(outcome.dropped(), "message") + " had been dropped for room.";
      }
      var failure = new AdminException(cause.reason(), cause.getMessage() + " " + done);
      failure.initCause(e);
      throw failure;
    }
  }

  QueueScan scan(Selection which) {
    Selector selector = compile(which.selector());
    String position = MessagePositions.withoutAsOf(which.position());
    boolean anywhere = position.isEmpty();
    long first = anywhere ? 0 : MessagePositions.parse(position);
    clients.recallPrefetched(queue.id());
    QueueScan scan = queue.scan(selector, first, anywhere ? MessageKey.NONE : first);
    if (!position.equals(which.position())) {
      String asOf = which.position().substring(position.length() + 1);
      scan.endAt(MessagePositions.parseAsOf(asOf, broker.runId()));
    }
    return scan;
  }

  /** Returns what keeps a later scan from going further than this one. */
  String asOf(QueueScan scan) {
    return MessagePositions.formatAsOf(broker.runId(), scan.lastSequence());
  }

  static @Nullable Selector compile(String selector) {
    if (Selector.heapBytes(selector) > MAX_SELECTOR_BYTES) {
      throw Refusal.badRequest(
          "The selector would take over %s of the broker's heap (a 64th of -Xmx). Split it into several calls."
              .formatted(Units.formatSize(MAX_SELECTOR_BYTES)));
    }
    try {
      return selector.isBlank() ? null : Selector.compile(selector);
    } catch (SelectorSyntaxException e) {
      throw Refusal.badRequest(String.valueOf(e.getMessage()));
    }
  }
}
