package io.spillway.server.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Received;
import io.spillway.server.soak.Event.Sent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A soak that finds nothing means something only if its ledger finds each kind of fault. */
class LedgerTest {
  private final List<String> faults = new ArrayList<>();
  private final Ledger ledger = new Ledger(faults::add);
  private long unit;

  private void trySending(boolean persistent, long... ids) {
    List<Sent> sent =
        LongStream.of(ids).mapToObj(id -> new Sent(new Copy(id, ""), persistent, false)).toList();
    ledger.record(new Event.Attempt(++unit, sent, List.of()));
  }

  private void tryTaking(long... ids) {
    List<Received> taken =
        LongStream.of(ids).mapToObj(id -> new Received(new Copy(id, ""), "group")).toList();
    ledger.record(new Event.Attempt(++unit, List.of(), taken));
  }

  private void send(long... ids) {
    trySending(true, ids);
    ledger.record(new Event.Outcome(unit, true));
  }

  private void take(long... ids) {
    tryTaking(ids);
    ledger.record(new Event.Outcome(unit, true));
  }

  private void assertFinds(String fault) {
    ledger.audit();
    assertThat(faults).singleElement().asString().contains(fault);
  }

  @Test
  void workInDoubtMayGoEitherWay() {
    trySending(true, 1, 2);
    trySending(true, 3, 4);
    send(5, 6);
    tryTaking(3, 4);
    take(3, 4);
    tryTaking(5, 6);
    ledger.audit();
    assertThat(faults).isEmpty();
    assertThat(ledger.consumed()).isEqualTo(4);
  }

  @Test
  void findsALostMessage() {
    send(1, 2);
    take(1);
    assertFinds("1 were lost");
  }

  @Test
  void findsADoubledMessage() {
    send(1);
    take(1);
    take(1);
    assertFinds("both committed and did not");
  }

  @Test
  void findsHalfASend() {
    trySending(true, 1, 2);
    take(1);
    assertFinds("1 were lost");
  }

  @Test
  void findsHalfAnAcknowledgement() {
    send(1, 2);
    tryTaking(1, 2);
    take(1);
    assertFinds("1 were lost");
  }

  @Test
  void findsAMessageWhoseSendWasRefused() {
    trySending(true, 1);
    ledger.record(new Event.Outcome(unit, false));
    take(1);
    assertFinds("has been delivered");
  }

  @Test
  void findsAGroupOutOfOrder() {
    send(1, 2);
    take(2, 1);
    assertFinds("out of order");
  }

  @Test
  void findsAMissingRedeliveredFlag() {
    send(1);
    ledger.record(new Event.FirstDelivery(new Copy(1, "")));
    ledger.record(new Event.FirstDelivery(new Copy(1, "")));
    take(1);
    assertFinds("without the redelivered flag");
  }

  @Test
  void onlyACrashExcusesANonPersistentMessage() {
    trySending(false, 1);
    ledger.record(new Event.Outcome(unit, true));
    ledger.brokerCrashed();
    trySending(false, 2);
    ledger.record(new Event.Outcome(unit, true));
    assertFinds("1 were lost");
  }
}
