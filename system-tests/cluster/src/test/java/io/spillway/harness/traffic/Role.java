package io.spillway.harness.traffic;

import jakarta.jms.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one worker does.
 *
 * @param from the queue or durable subscription that it receives from
 * @param to the queue or topic that it sends to
 */
record Role(String name, Library library, Mode mode, @Nullable String from, @Nullable String to) {
  /** The one topic, and its durable subscriptions. Every other name is a queue's. */
  static final String TOPIC = "prices";

  static final List<String> SUBSCRIPTIONS = List.of("audit", "billing");

  /** Its messages have groups, and two consumers share them. */
  static final String GROUPED = "grouped";

  /** Its messages have bodies in files, or come in transactions that move to disk. */
  static final String LARGE = "large";

  /** Nobody receives from {@code invoices} until the end, so the replicas hold a backlog. */
  static final List<Role> MIX =
      List.of(
          new Role("sender-1", Library.SPILLWAY, Mode.AUTO, null, "orders"),
          new Role("sender-2", Library.SPILLWAY, Mode.AUTO, null, "invoices"),
          new Role("classic-sender", Library.CLASSIC, Mode.AUTO, null, "orders"),
          new Role("publisher", Library.SPILLWAY, Mode.TRANSACTED, "orders", TOPIC),
          new Role("xa-mover", Library.SPILLWAY, Mode.XA, "audit", "settled"),
          new Role("classic-mover", Library.CLASSIC, Mode.TRANSACTED, "billing", "invoices"),
          new Role("classic-xa", Library.CLASSIC, Mode.XA, null, "settled"),
          new Role("receiver", Library.SPILLWAY, Mode.AUTO, "settled", null),
          new Role("group-sender", Library.SPILLWAY, Mode.TRANSACTED, null, GROUPED),
          new Role("group-receiver-1", Library.SPILLWAY, Mode.CLIENT, GROUPED, null),
          new Role("group-receiver-2", Library.SPILLWAY, Mode.CLIENT, GROUPED, null),
          new Role("large-sender", Library.SPILLWAY, Mode.TRANSACTED, null, LARGE),
          new Role("large-receiver", Library.SPILLWAY, Mode.CLIENT, LARGE, null));

  enum Library {
    SPILLWAY,
    CLASSIC
  }

  /** How an operation is completed. */
  enum Mode {
    AUTO(Session.AUTO_ACKNOWLEDGE),
    CLIENT(Session.CLIENT_ACKNOWLEDGE),
    TRANSACTED(Session.SESSION_TRANSACTED),
    XA(Session.SESSION_TRANSACTED);

    final int sessionMode;

    Mode(int sessionMode) {
      this.sessionMode = sessionMode;
    }
  }

  /** Returns the queues in which a message that this role sends arrives. */
  List<String> recipients() {
    return TOPIC.equals(to) ? SUBSCRIPTIONS : List.of(to);
  }

  boolean subscribes() {
    return from != null && SUBSCRIPTIONS.contains(from);
  }
}
