package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.Counters;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

/** What a full queue refuses or drops is counted, whoever brings the message. */
class RefusedAndDroppedTest extends BrokerFixture {
  @Test
  void aRefusedSendAndEachSendOfARefusedCommitAreCountedOnce() throws JMSException {
    start("maxMessages=3&whenFull=fail");
    fill("q", 3);
    Session transaction = transacted();
    send(transaction, "q", 3, 5);

    assertThatThrownBy(() -> send(session(), "q", 3, 4))
        .isInstanceOf(ResourceAllocationException.class);
    assertThatThrownBy(transaction::commit).isInstanceOf(ResourceAllocationException.class);

    assertThat(counters().refused()).isEqualTo(3);
  }

  @Test
  void aDeadLetterQueueThatDropsItsOldestKeepsTheNewestLetters() throws JMSException {
    start("maxDeliveries=1&maxMessages=3&whenFull=dropOldest");
    Session session = transacted();
    var consumer = consumer(session, "q");

    for (int from = 0; from < 6; from += 2) {
      send(session(), "q", from, from + 2);
      assertThat(drain(consumer)).isEqualTo(range(from, from + 2));
      session.rollback();
    }

    assertThat(drain("DLQ")).isEqualTo(range(3, 6));
    assertThat(counters().dropped()).isEqualTo(3);
  }

  private Counters counters() {
    catchUp();
    return broker.broker().admin().overview().counters();
  }
}
