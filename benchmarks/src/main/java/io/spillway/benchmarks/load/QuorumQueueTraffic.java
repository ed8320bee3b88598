package io.spillway.benchmarks.load;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * A {@link Flow} through a quorum queue, with RabbitMQ's own client in its fastest durable way. A
 * producer waits for confirms where the others wait for a send or a commit, and consumers never
 * wait for their acknowledgements.
 */
final class QuorumQueueTraffic {
  private static final String QUEUE = "flow";
  private static final int PREFETCH = 1000;

  private final FlowSettings settings;
  private final ConnectionFactory factory = new ConnectionFactory();
  private final LoadThreads threads;
  private final DeliveryCheck check;
  private final NumberedMessages numbered;

  QuorumQueueTraffic(FlowSettings settings, int port, LoadThreads threads, DeliveryCheck check) {
    this.settings = settings;
    this.threads = threads;
    this.check = check;
    this.numbered = new NumberedMessages(settings.bodyBytes());
    factory.setHost("127.0.0.1");
    factory.setPort(port);
  }

  void start(Producers producers) throws IOException, TimeoutException {
    // The queue's leader is on the node that declares it, so no message takes an extra hop.
    connect().queueDeclare(QUEUE, true, false, false, Map.of("x-queue-type", "quorum"));
    for (int i = 0; i < settings.consumers(); i++) {
      Channel channel = connect();
      channel.basicQos(PREFETCH);
      channel.basicConsume(
          QUEUE, (tag, delivery) -> threads.run(() -> consume(channel, delivery)), tag -> {});
    }
    for (int i = 0; i < settings.producers(); i++) {
      Channel channel = connect();
      channel.confirmSelect();
      producers.start(number -> publish(channel, number), channel::waitForConfirmsOrDie);
    }
  }

  private Channel connect() throws IOException, TimeoutException {
    return factory.newConnection().createChannel();
  }

  private void publish(Channel channel, long number) throws IOException {
    AMQP.BasicProperties properties =
        MessageProperties.MINIMAL_PERSISTENT_BASIC
            .builder()
            .headers(Map.of("number", number, "depot", "north", "fragile", number % 5 == 0))
            .build();
    channel.basicPublish("", QUEUE, properties, numbered.body(number));
  }

  private void consume(Channel channel, Delivery delivery) throws IOException {
    long number =
        ((Number) requireNonNull(delivery.getProperties().getHeaders().get("number"))).longValue();
    numbered.checkBody(number, delivery.getBody(), delivery.getBody().length);
    long tag = delivery.getEnvelope().getDeliveryTag();
    if (!settings.isTransacted() || tag % FlowSettings.PER_COMMIT == 0) {
      channel.basicAck(tag, settings.isTransacted());
    }
    check.received(1, DeliveryCheck.hash(number));
  }
}
