package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.junit.TestBroker;
import io.spillway.junit.WithBroker;
import jakarta.jms.JMSContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@WithBroker
@Tag("slow")
class CamelTest {
  private static final String QUOTES =
      "jms:queue:quotes?replyTo=replies&replyToType=Shared&receiveTimeout=20&requestTimeout=60000";

  /** Deep enough that the broker answers the selectors from an index. */
  private static final int STRAYS = 3000;

  private static CamelContext camel(Route route) {
    CamelContext camel = new DefaultCamelContext();
    camel.addComponent("jms", JmsComponent.jmsComponentAutoAcknowledge(route.factory()));
    return camel;
  }

  @ParameterizedTest
  @EnumSource
  void twoApplicationsEachGetTheirOwnRepliesFromASharedQueue(
      Route.Kind kind, TestBroker broker, JMSContext jms) throws Exception {
    JMSContext batch = jms.createContext(JMSContext.SESSION_TRANSACTED);
    for (int i = 0; i < STRAYS; i++) {
      batch
          .createProducer()
          .setJMSCorrelationID("stray-" + i)
          .send(jms.createQueue("replies"), "for nobody");
    }
    batch.commit();

    try (Route route = Route.to(broker, kind);
        CamelContext first = camel(route);
        CamelContext second = camel(route)) {
      RouteBuilder.addRoutes(
          first,
          routes ->
              routes
                  .from("jms:queue:quotes?concurrentConsumers=3&receiveTimeout=20")
                  .process(
                      exchange ->
                          exchange
                              .getMessage()
                              .setBody("quote for " + exchange.getIn().getBody())));
      first.start();
      second.start();
      List<ProducerTemplate> clients =
          List.of(first.createProducerTemplate(), second.createProducerTemplate());
      List<CompletableFuture<String>> replies = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        replies.add(clients.get(i % 2).asyncRequestBody(QUOTES, "item " + i, String.class));
      }

      for (int i = 0; i < replies.size(); i++) {
        assertThat(replies.get(i).get()).isEqualTo("quote for item " + i);
      }
    }
    assertThat(broker.browse("replies")).hasSize(STRAYS);
  }
}
