package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.junit.TestBroker;
import io.spillway.junit.WithBroker;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/** The habits of Spring's own JMS classes, which open, cache and close far more than people do. */
@WithBroker
@ParameterizedClass
@EnumSource(Route.Kind.class)
@Tag("slow")
class SpringJmsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @Parameter Route.Kind kind;

  private final DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
  private Route route;
  private JmsTemplate template;

  @BeforeEach
  void connect(TestBroker broker) {
    route = Route.to(broker, kind);
    template = new JmsTemplate(route.factory());
    template.setReceiveTimeout(PATIENCE.toMillis());
  }

  @AfterEach
  void disconnect() {
    container.shutdown();
    route.close();
  }

  private void listen(String queue, SessionAwareMessageListener<Message> listener) {
    container.setConnectionFactory(route.factory());
    container.setDestinationName(queue);
    container.setReceiveTimeout(20);
    container.setMessageListener(listener);
    container.setErrorHandler(expected -> {});
    container.afterPropertiesSet();
    container.start();
  }

  @Test
  void eachRequestOfATemplateGetsItsReplyOnATemporaryQueueOfItsOwn() throws Exception {
    listen(
        "quotes",
        (request, session) ->
            session
                .createProducer(request.getJMSReplyTo())
                .send(session.createTextMessage("quote " + request.getBody(String.class))));

    for (int i = 0; i < 20; i++) {
      String item = "item " + i;
      Message reply = template.sendAndReceive("quotes", session -> session.createTextMessage(item));
      assertThat(reply.getBody(String.class)).isEqualTo("quote " + item);
    }
  }

  @Test
  void aContainerThatReconnectsForEachPollCommitsEachMessageOnce(TestBroker broker) {
    container.setTransactionManager(new JmsTransactionManager(route.factory()));
    container.setConcurrentConsumers(3);
    listen(
        "orders",
        (order, session) -> {
          String item = order.getBody(String.class);
          template.convertAndSend("invoices", item);
          if (item.endsWith("0") && !order.getJMSRedelivered()) {
            throw new IllegalStateException("Rolls the invoice back.");
          }
        });
    List<String> items = IntStream.range(0, 30).mapToObj(i -> "item " + i).toList();
    items.forEach(item -> template.convertAndSend("orders", item));

    await().atMost(PATIENCE).until(() -> broker.browse("invoices").size() >= items.size());
    container.shutdown();

    assertThat(broker.browse("invoices"))
        .map(invoice -> invoice.getBody(String.class))
        .containsExactlyInAnyOrderElementsOf(items);
    assertThat(broker.browse("orders")).isEmpty();
  }

  @Test
  void aCachedConsumerThatNobodyUsesStrandsNothing() {
    var cache = new CachingConnectionFactory(route.factory());
    try {
      var cached = new JmsTemplate(cache);
      cached.setReceiveTimeout(PATIENCE.toMillis());
      List<Object> numbers = IntStream.range(0, 100).<Object>mapToObj(Integer::toString).toList();
      numbers.forEach(number -> cached.convertAndSend("jobs", number));
      List<Object> received = new ArrayList<>();

      // Enough in a row that a remote consumer has begun to fetch ahead.
      Stream.generate(() -> cached.receiveAndConvert("jobs")).limit(80).forEach(received::add);
      Stream.generate(() -> template.receiveAndConvert("jobs")).limit(20).forEach(received::add);

      assertThat(received).containsExactlyInAnyOrderElementsOf(numbers);
    } finally {
      cache.destroy();
    }
  }
}
