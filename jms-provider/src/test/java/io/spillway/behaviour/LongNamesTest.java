package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueRef;
import io.spillway.admin.TopicInfo;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Test;

/** Long names and selectors cannot fill the heap. */
class LongNamesTest extends AdminFixture {
  private static final String LONG = "n".repeat(4000);

  @Test
  void longNamesAreRefusedAtTheirBudgetWhileShortOnesGoOn() throws JMSException {
    start("memoryLimit=16MB");
    Session session = session();
    assertThatThrownBy(
            () -> {
              for (int number = 0; number < 200; number++) {
                consumer(session, LONG + number).close();
              }
            })
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("memoryLimit");

    fill("short", 1);
    admin().delete(QueueRef.named(LONG + 0));
    fill(LONG + "x", 1);
    assertThat(drain(LONG + "x")).containsExactly(0);
  }

  @Test
  void theSelectorsOfSubscriptionsCountUntilTheyAreUnsubscribed() throws JMSException {
    start("memoryLimit=16MB");
    Session session = session();
    Topic topic = session.createTopic("t");
    String selector = "name = '" + "x".repeat(120_000) + "'" + " OR n = 1".repeat(4000);
    session.createSharedDurableConsumer(topic, "one", selector).close();
    assertThatThrownBy(() -> session.createSharedDurableConsumer(topic, "two", selector))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("memoryLimit");

    session.unsubscribe("one");
    session.createSharedDurableConsumer(topic, "two", selector).close();
    assertThat(admin().topics()).singleElement().returns(1, TopicInfo::subscriptions);
  }
}
