package io.spillway.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActiveMqConventionTest {
  @ParameterizedTest
  @CsvSource({
    "'a,b', true,",
    "address::queue, true,",
    "orders.>, true,",
    "ActiveMQ.Advisory.Connection, false,",
    "activemq.notifications, false, NOTIFICATIONS",
    "ActiveMQ.DLQ, true, DEAD_LETTERS",
    "orders.>, false,",
    "jms/queue/orders, true,",
    "Consumer.A.VirtualTopic.B, true,"
  })
  void aNameThatActiveMqReadsOtherwiseIsRecognised(
      String name, boolean isQueue, ActiveMqConvention habit) {
    assertThat(ActiveMqConvention.ofName(name, isQueue)).isEqualTo(habit);
  }

  @Test
  void eachKindIsLoggedOnceAndWorksAsAnOrdinaryNameOrProperty() {
    PrintStream usual = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try (var factory = new SpillwayConnectionFactory("vm://habits?persistent=false");
        JMSContext jms = factory.createContext()) {
      for (String body : new String[] {"first", "second"}) {
        Queue queue = jms.createQueue("prices.#");
        jms.createProducer().setProperty("_AMQ_LVQ_NAME", "price").send(queue, body);
      }
      assertThat(jms.createConsumer(jms.createQueue("prices.#")).receiveBody(String.class))
          .isEqualTo("first");
    } finally {
      System.setErr(usual);
    }

    assertThat(log.toString(UTF_8))
        .containsOnlyOnce("'prices.#' has been created")
        .containsOnlyOnce("'_AMQ_LVQ_NAME' is an ordinary property");
  }
}
