package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.RawAmqpClient.Received;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Footer;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Declared;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Credit, outcomes and transactions, frame by frame. */
class AmqpLinkTest extends AmqpFixture {
  private static final DeliveryState ACCEPTED = Accepted.getInstance();

  @Test
  void eachOutcomeHasItsEffect() throws Exception {
    start("");
    send(session(), "q", "again", "rejected", "elsewhere", "last");
    RawAmqpClient client = raw();
    client.receiver(0, "q", 1);
    client.decide(client.receive(), Released.getInstance(), true);
    client.send(client.credit(0, 1, 1));
    Received released = client.receive();
    assertThat(released.failures()).isZero();
    client.decide(released, new Modified(true, false), true);
    client.send(client.credit(0, 2, 4));
    Received failed = client.receive();
    assertThat(List.of(failed.value(), failed.failures())).containsExactly("again", 1L);

    List<Received> rest = List.of(client.receive(), client.receive(), client.receive());
    client.decide(rest.get(0), new Rejected(new ErrorCondition("app:bad", "No such item")), true);
    client.decide(rest.get(1), new Modified(true, true), true);
    client.decide(failed, ACCEPTED, false);
    assertThat(client.expect(Disposition.class).getSettled()).isTrue();
    assertThat(drain("q")).containsExactly("elsewhere");
    Message letter = next(consumer(session(), "DLQ"));
    assertThat(letter.getStringProperty("JMS_Spillway_DeadLetterReason")).contains("No such item");
  }

  @ParameterizedTest
  @ValueSource(strings = {"q", "q,other"})
  void aMessageThatIsUndeliverableHereGoesOnlyToOtherLinks(String source) throws Exception {
    start("");
    Session session = session();
    RawAmqpClient client = raw();
    client.receiver(0, source, 10);
    send(session, "q", "first", "second", "third");
    client.decide(client.receive(), new Modified(false, true), true);
    Received second = client.receive();
    client.receive();
    send(session, "q", "fourth");
    assertThat(client.receive().value()).isEqualTo("fourth");

    // A new link finds the first, and is woken for the second.
    RawAmqpClient other = raw();
    other.receiver(0, "q", 2);
    assertThat(other.receive().value()).isEqualTo("first");
    client.decide(second, new Modified(false, true), true);
    assertThat(other.receive().value()).isEqualTo("second");
    client.roundTrip();
  }

  @Test
  void creditThatIsTakenBackOrDrainedBringsNoMessage() throws Exception {
    start("");
    fill("q", 2);
    RawAmqpClient client = raw();
    client.receiver(0, "q", 5);
    client.receive();
    client.receive();
    client.send(client.credit(0, 2, 3).setDrain(true));
    Flow drained = client.expect(Flow.class);
    assertThat(
            List.of(
                drained.getDeliveryCount(), drained.getLinkCredit(), drained.getNextOutgoingId()))
        .containsExactly(5L, 0L, 2L);

    // The client has not yet seen the drain's answer, so this allows no more than was used.
    client.send(client.credit(0, 2, 1).setEcho(true));
    assertThat(client.expect(Flow.class).getLinkCredit()).isZero();
    send(session(), "q", "later");
    client.roundTrip();
    assertThat(drain("q")).containsExactly("later");
  }

  @Test
  void aMessageKeepsItsBytesThroughSmallFramesAndASmallWindow() throws Exception {
    start("bodyFileThreshold=50KB");
    RawAmqpClient client = closeLater(new RawAmqpClient(listener.port())).open().begin(2);
    client.sender(0, "q");
    client.receiver(1, "q", 0);
    int count = 0;
    for (int size : List.of(10, 20_000, 300_000)) {
      byte[] sent =
          RawAmqpClient.encode(
              new Properties().setMessageId(UnsignedLong.valueOf(size)),
              new ApplicationProperties(Map.of("n", UnsignedByte.valueOf((byte) 1))),
              new Data(Generated.bytes(size)),
              new Data(Generated.bytes(size)),
              new Footer(Map.of(Symbol.valueOf("x-sum"), 7)));
      assertThat(client.deliver(client.delivery(0), sent, 7001)).isEqualTo(ACCEPTED);
      client.send(client.credit(1, count++, 1));
      assertThat(Arrays.mismatch(client.receive().afterHeader(), sent)).isEqualTo(-1);
    }
  }

  @Test
  void anOutcomeThatComesTooLateIsNotConfirmed() throws Exception {
    start("ackTimeout=100ms");
    send(session(), "q", "slow");
    RawAmqpClient client = raw();
    client.receiver(0, "q", 1);
    Received late = client.receive();
    assertThat(next(consumer(session(), "q")).getJMSRedelivered()).isTrue();
    client.decide(late, ACCEPTED, false);
    assertThat(client.expect(Disposition.class).getState()).isInstanceOf(Modified.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4097})
  void aNameThatIsEmptyOrTooLongIsRefused(int length) throws Exception {
    start("");
    String name = "n".repeat(length);
    Attach sender = new Attach().setHandle(0).setRole(Role.SENDER).setInitialDeliveryCount(0);
    RawAmqpClient client = raw();
    for (Attach attach :
        List.of(
            sender.setTarget(new Target().setAddress("queue://" + name)),
            RawAmqpClient.receiving(1, name),
            durable(2, name))) {
      client.attach(attach);
      assertThat(client.expect(Detach.class).getError().getDescription()).contains("1 to 4096");
    }
    client.sender(3, new Target());
    var refusal = (Rejected) client.deliver(3, new Properties().setTo(name));
    assertThat(refusal.getError().getDescription()).contains("1 to 4096");
  }

  private static Attach durable(int handle, String name) {
    Attach attach = RawAmqpClient.receiving(handle, "topic://news").setName(name);
    attach.getSource().setDurable(TerminusDurability.UNSETTLED_STATE);
    return attach;
  }

  @Test
  void aSubscriberGetsItsIdBackWhileItsLostLinkIsStillBeingServed() throws Exception {
    start("");
    try (RawAmqpClient lost = raw()) {
      lost.attach(durable(0, "first"));
      for (int handle = 1; handle < 100; handle++) {
        lost.send(durable(handle, "later " + handle));
      }
    }
    eventually().until(() -> log().contains("Lost the connection"));

    assertThat(raw().attach(durable(0, "first")).getSource()).isNotNull();
  }

  @Test
  void aDeliveryThatIsAbortedLeavesNothing() throws Exception {
    start("");
    RawAmqpClient client = raw();
    client.sender(0, "q");
    client.transfer(client.delivery(0).setMore(true), RawAmqpClient.encode(new AmqpValue<>("no")));
    client.transfer(new Transfer().setHandle(0).setAborted(true), new byte[0]);
    assertThat(client.deliver(0, new AmqpValue<>("yes"))).isEqualTo(ACCEPTED);
    assertThat(drain("q")).containsExactly("yes");
  }

  @Test
  void aConsumerThatDiesLosesNothingUnlessItAskedForSettledMessages() throws Exception {
    start("");
    fill("q", 4);
    RawAmqpClient client = raw();
    client.attach(RawAmqpClient.receiving(0, "q").setSenderSettleMode(SenderSettleMode.SETTLED));
    client.send(client.credit(0, 0, 1));
    assertThat(client.receive().settled()).isTrue();
    client.receiver(1, "q", 3);
    List<Received> held = List.of(client.receive(), client.receive(), client.receive());
    client.decide(held.get(1), ACCEPTED, true);
    client.roundTrip();
    client.close();

    MessageConsumer heir = consumer(session(), "q");
    for (String expected : List.of("1", "3")) {
      Message message = next(heir);
      assertThat(message.getBody(String.class)).isEqualTo(expected);
      assertThat(message.getJMSRedelivered()).isTrue();
    }
    assertThat(drain(heir)).isEmpty();
  }

  private static TransactionalState declare(RawAmqpClient client) throws IOException {
    var declared = (Declared) client.deliver(0, new AmqpValue<>(new Declare()));
    return new TransactionalState().setTxnId(declared.getTxnId());
  }

  private static AmqpValue<Discharge> discharge(TransactionalState state, boolean fail) {
    return new AmqpValue<>(new Discharge().setTxnId(state.getTxnId()).setFail(fail));
  }

  @Test
  void anUnsettledMessageOutlastsARollbackAndIsSettledByACommit() throws Exception {
    start("");
    fill("q", 1);
    RawAmqpClient client = raw();
    client.sender(0, new Coordinator());
    client.receiver(1, "q", 5);
    Received message = client.receive();
    TransactionalState first = declare(client).setOutcome(Accepted.getInstance());
    client.decide(message, first, false);
    assertThat(client.deliver(0, discharge(first, true))).isEqualTo(ACCEPTED);

    TransactionalState second = declare(client).setOutcome(Accepted.getInstance());
    client.decide(message, second, false);
    client.transfer(client.delivery(0), RawAmqpClient.encode(discharge(second, false)));
    assertThat(client.expect(Disposition.class).getRole()).isEqualTo(Role.SENDER);
    assertThat(client.expect(Disposition.class).getState()).isEqualTo(ACCEPTED);
    var again = (Rejected) client.deliver(0, discharge(second, false));
    assertThat(again.getError().getCondition()).isEqualTo(TransactionErrors.UNKNOWN_ID);
    client.send(new Close());
    assertThat(client.expectClose()).isNull();
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void theSendsOfATransactionGetTheirOutcomesWhetherOrNotTheClientWaitsForEach() throws Exception {
    start("");
    RawAmqpClient client = raw();
    client.sender(0, new Coordinator());
    client.sender(1, "q");
    TransactionalState state = declare(client);
    long answered = 0;
    for (int burst : List.of(15, 1, 1, 50)) {
      long last = answered + burst;
      for (int i = 0; i < burst; i++) {
        client.transfer(
            client.delivery(1).setState(state), RawAmqpClient.encode(new AmqpValue<>("x")));
      }
      while (answered < last) {
        Disposition outcomes = client.expect(Disposition.class);
        assertThat(outcomes.getFirst()).isEqualTo(answered + 1);
        answered = outcomes.getLast();
      }
    }
    assertThat(client.deliver(0, discharge(state, false))).isEqualTo(ACCEPTED);
    assertThat(drain("q")).hasSize(67);
  }

  @Test
  void aSendThatFailsRollsBackItsTransaction() throws Exception {
    start("maxMessageSize=1KB");
    RawAmqpClient client = raw();
    client.sender(0, new Coordinator());
    client.sender(1, "q");
    TransactionalState state = declare(client);
    for (String text : List.of("small", "x".repeat(2000))) {
      Transfer transfer = client.delivery(1).setState(state).setSettled(true);
      client.transfer(transfer, RawAmqpClient.encode(new AmqpValue<>(text)));
    }
    var outcome = (Rejected) client.deliver(0, discharge(state, false));
    assertThat(outcome.getError().getCondition()).isEqualTo(TransactionErrors.TRANSACTION_ROLLBACK);
    assertThat(outcome.getError().getDescription()).contains("maxMessageSize");
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aMessageThatIsTooLargeForAReceiverBlocksNoOther() throws Exception {
    start("");
    send(session(), "q", "x".repeat(1000), "small");
    RawAmqpClient client = raw();
    client.attach(RawAmqpClient.receiving(0, "q").setMaxMessageSize(UnsignedLong.valueOf(500)));
    client.send(client.credit(0, 0, 1));
    assertThat(client.receive().value()).isEqualTo("small");
  }
}
