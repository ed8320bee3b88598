package io.spillway.harness.history;

import static io.spillway.harness.history.Anomaly.Kind.DOUBLED;
import static io.spillway.harness.history.Anomaly.Kind.LOST;
import static io.spillway.harness.history.Anomaly.Kind.PHANTOM;
import static io.spillway.harness.history.Anomaly.Kind.REORDERED;
import static io.spillway.harness.history.Anomaly.Kind.TORN;
import static io.spillway.harness.history.Anomaly.Kind.UNFLAGGED;
import static io.spillway.harness.history.Outcome.COMMITTED;
import static io.spillway.harness.history.Outcome.ROLLED_BACK;
import static io.spillway.harness.history.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryCheckerTest {
  private static final Copy FIRST = copy("in", "s", 1);
  private static final Copy SECOND = copy("in", "s", 2);
  private static final Copy REPLY = copy("out", "t", 1);

  private final List<Operation> history = new ArrayList<>();
  private long clock;

  @Test
  void rollbacksAndUnknownOutcomesAreNoAnomalies() {
    send(COMMITTED, FIRST, SECOND);
    send(ROLLED_BACK, copy("in", "s", 3));
    send(UNKNOWN, copy("in", "s", 4));
    receive(ROLLED_BACK, fresh(FIRST), fresh(SECOND));
    receive(UNKNOWN, flagged(FIRST));
    receive(COMMITTED, flagged(FIRST));
    receive(UNKNOWN, flagged(SECOND));

    assertThat(anomalies()).isEmpty();
  }

  @Test
  void aConfirmedSendThatNeverArrivesIsLost() {
    send(COMMITTED, FIRST);

    assertThat(anomalies()).containsExactly(LOST);
  }

  @Test
  void eachSubscriptionMustGetItsCopy() {
    send(COMMITTED, copy("audit", "s", 1), copy("billing", "s", 1));
    receive(COMMITTED, fresh(copy("audit", "s", 1)));

    assertThat(anomalies()).containsExactly(LOST);
  }

  @Test
  void aMessageThatDoesNotComeBackAfterARollbackIsLost() {
    send(COMMITTED, FIRST);
    receive(UNKNOWN, fresh(FIRST));
    receive(ROLLED_BACK, flagged(FIRST));

    assertThat(anomalies()).containsExactly(LOST);
  }

  @Test
  void aDeliveryAfterTheCommitIsDoubledEvenIfFlagged() {
    send(COMMITTED, FIRST);
    receive(COMMITTED, fresh(FIRST));
    receive(ROLLED_BACK, flagged(FIRST));

    assertThat(anomalies()).containsExactly(DOUBLED);
  }

  @Test
  void aLateReplyIsNoAnomalyUnlessItIsConsumedToo() {
    send(COMMITTED, FIRST);
    long calledAt = ++clock;
    receive(COMMITTED, flagged(FIRST));
    var late = new Delivery(FIRST, false, true, calledAt, ++clock);
    receive(ROLLED_BACK, late);
    assertThat(anomalies()).isEmpty();

    history.remove(history.size() - 1);
    receive(COMMITTED, late);
    assertThat(anomalies()).containsExactly(DOUBLED);
  }

  @Test
  void aMessageThatWasRolledBackOrNeverSentIsAPhantom() {
    send(ROLLED_BACK, FIRST);
    receive(COMMITTED, fresh(FIRST), fresh(SECOND));

    assertThat(anomalies()).containsExactly(PHANTOM, PHANTOM);
  }

  @Test
  void aChangedBodyIsTorn() {
    send(COMMITTED, FIRST);
    receive(COMMITTED, new Delivery(FIRST, false, false, ++clock, ++clock));

    assertThat(anomalies()).containsExactly(TORN);
  }

  @Test
  void halfOfATransactionInDoubtIsTorn() {
    send(UNKNOWN, FIRST, SECOND);
    receive(COMMITTED, fresh(SECOND));

    assertThat(anomalies()).containsExactly(TORN);
  }

  @Test
  void aMoveInDoubtThatSentMustHaveConsumed() {
    moveInDoubt();
    receive(COMMITTED, fresh(REPLY));
    assertThat(anomalies()).isEmpty();

    receive(COMMITTED, flagged(FIRST));
    assertThat(anomalies()).containsExactly(DOUBLED);
  }

  @Test
  void aMoveInDoubtThatDidNotSendMustNotHaveConsumed() {
    moveInDoubt();
    assertThat(anomalies()).containsExactly(LOST);

    receive(COMMITTED, flagged(FIRST));
    assertThat(anomalies()).isEmpty();
  }

  @Test
  void aStreamMustBeDeliveredInOrder() {
    send(COMMITTED, FIRST, SECOND);
    receive(UNKNOWN, fresh(SECOND), fresh(FIRST));

    assertThat(anomalies()).containsExactly(REORDERED);
  }

  @Test
  void aRollbackMustKeepTheOrder() {
    send(COMMITTED, FIRST, SECOND);
    receive(ROLLED_BACK, fresh(FIRST));
    receive(COMMITTED, fresh(SECOND), flagged(FIRST));

    assertThat(anomalies()).containsExactly(REORDERED);
  }

  @Test
  void otherStreamsAndSendsInDoubtMayBeOvertaken() {
    Copy other = copy("in", "other", 0);
    send(COMMITTED, other);
    send(UNKNOWN, FIRST);
    send(COMMITTED, SECOND);
    receive(COMMITTED, fresh(SECOND), fresh(FIRST), fresh(other));

    assertThat(anomalies()).isEmpty();
  }

  @Test
  void aRepeatMustBeFlagged() {
    send(COMMITTED, FIRST);
    receive(UNKNOWN, fresh(FIRST));
    receive(COMMITTED, fresh(FIRST));

    assertThat(anomalies()).containsExactly(UNFLAGGED);
  }

  private static Copy copy(String queue, String stream, long number) {
    return new Copy(queue, new MessageId(stream, number));
  }

  private Delivery fresh(Copy copy) {
    return new Delivery(copy, false, true, ++clock, ++clock);
  }

  private Delivery flagged(Copy copy) {
    return new Delivery(copy, true, true, ++clock, ++clock);
  }

  private void send(Outcome outcome, Copy... copies) {
    history.add(new Operation("sender", List.of(copies), List.of(), outcome, ++clock));
  }

  private void receive(Outcome outcome, Delivery... deliveries) {
    history.add(new Operation("receiver", List.of(), List.of(deliveries), outcome, ++clock));
  }

  private void moveInDoubt() {
    send(COMMITTED, FIRST);
    history.add(new Operation("mover", List.of(REPLY), List.of(fresh(FIRST)), UNKNOWN, ++clock));
  }

  private List<Anomaly.Kind> anomalies() {
    return HistoryChecker.check(history).stream().map(Anomaly::kind).toList();
  }
}
