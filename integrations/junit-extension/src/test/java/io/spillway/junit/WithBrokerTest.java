package io.spillway.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnectionFactory;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** Runs small test classes as a user's build would, and looks at what they were given. */
class WithBrokerTest {
  private static final List<String> URLS = new CopyOnWriteArrayList<>();

  @BeforeEach
  void forgetEarlierRuns() {
    URLS.clear();
  }

  private static Events run(Class<?> tests) {
    return EngineTestKit.engine("junit-jupiter")
        .configurationParameter("junit.jupiter.execution.parallel.enabled", "true")
        .configurationParameter("junit.jupiter.execution.parallel.mode.default", "concurrent")
        .selectors(selectClass(tests))
        .execute()
        .testEvents();
  }

  @WithBroker
  static class Apart {
    private final TestBroker broker;

    Apart(TestBroker broker) {
      this.broker = broker;
    }

    @BeforeEach
    void send(JMSContext jms) {
      jms.createProducer().send(jms.createQueue("q"), "one");
    }

    @RepeatedTest(4)
    void seesOnlyItsOwnMessage(TestBroker given, XAConnectionFactory xa, ConnectionFactory plain) {
      URLS.add(given.url());
      assertThat(given).isSameAs(broker);
      assertThat(xa).isSameAs(plain).isSameAs(broker.connectionFactory());
      assertThat(broker.browse("q")).hasSize(1);
    }
  }

  @Test
  void testsThatRunAtOnceEachHaveABrokerOfTheirOwn() {
    run(Apart.class).assertStatistics(tests -> tests.succeeded(4).failed(0));
    assertThat(URLS).hasSize(4).doesNotHaveDuplicates();
  }

  @WithBroker
  static class Shared {
    @BeforeAll
    static void send(JMSContext jms) {
      jms.createProducer().send(jms.createQueue("q"), "one");
    }

    @RepeatedTest(2)
    void seesIt(TestBroker broker) {
      URLS.add(broker.url());
      assertThat(broker.browse("q")).hasSize(1);
    }

    @Test
    @WithBroker("maxDeliveries=1")
    void withItsOwnSettingsDoesNot(TestBroker broker) {
      assertThat(broker.browse("q")).isEmpty();
    }
  }

  @Test
  void aBrokerThatBeforeAllAsksForServesTheClass() {
    run(Shared.class).assertStatistics(tests -> tests.succeeded(3).failed(0));
    assertThat(Set.copyOf(URLS)).hasSize(1);
  }

  @WithBroker({"maxDeliveries=5", "deadLetterQueue=dead"})
  static class Layered {
    @Nested
    class Inner {
      @Test
      @WithBroker("maxDeliveries = 1")
      void nearestWins(TestBroker broker, JMSContext jms) {
        jms.createProducer().send(jms.createQueue("q"), "one");
        JMSContext transacted = jms.createContext(JMSContext.SESSION_TRANSACTED);
        transacted.createConsumer(jms.createQueue("q")).receive();
        transacted.rollback();
        assertThat(broker.browse("dead")).hasSize(1);
      }
    }
  }

  @Test
  void settingsAddUpFromTheClassToTheMethod() {
    run(Layered.class).assertStatistics(tests -> tests.succeeded(1).failed(0));
  }

  static class Misspelt {
    @Test
    @WithBroker("maxDeliverys=1")
    void neverRuns(TestBroker broker) {
      URLS.add(broker.url());
    }
  }

  @Test
  void aBadSettingFailsTheTestAndIsNamed() {
    assertThat(run(Misspelt.class).failed().list())
        .singleElement()
        .asString()
        .contains("'maxDeliverys'", "'maxDeliveries'");
    assertThat(URLS).isEmpty();
  }
}
