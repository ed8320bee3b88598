package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

/** Dead letters when the broker is short of room. */
class DeadLetterRoomTest extends AdminFixture {
  @Test
  void theDeadLetterQueueIsCreatedEvenAtTheLimitOfDestinations() throws JMSException {
    start("maxDeliveries=1&maxDestinations=5");
    fill("q", 1);
    Session session = transacted();
    assertThatThrownBy(
            () -> {
              for (int number = 0; number < 10; number++) {
                consumer(session, "other" + number);
              }
            })
        .hasMessageContaining("maxDestinations");
    take(consumer(session, "q"), 1);
    session.rollback();

    assertThat(admin().queue(DLQ).depth()).isEqualTo(1);
  }

  @Test
  void withNoDiskForItsCopyAMessageStepsAsideAndMovesLater() throws JMSException {
    start("maxDeliveries=1&diskFloor=16MB");
    fill("q", 2);
    disk.setUsableBytes(8 << 20);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    assertThat(take(consumer, 1)).containsExactly(0);
    session.rollback();
    assertThat(drain(consumer)).containsExactly(1);
    session.commit();
    assertThat(depth("DLQ")).isZero();

    disk.setUsableBytes(1L << 40);
    pass(10_000);
    assertThat(drain(consumer)).containsExactly(0);
    session.rollback();
    assertThat(drain("DLQ")).containsExactly(0);
  }

  @Test
  void theBrokersOwnQueuesDoNotCountAsDestinations() throws JMSException {
    start("maxDestinations=2");
    Session session = session();
    consumer(session, "a");
    consumer(session, "b");

    assertThatThrownBy(() -> consumer(session, "c")).hasMessageContaining("maxDestinations=2");
  }
}
