package io.spillway.server.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.link.MigrationClient;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Topic;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the broker does differently for the client id of {@code migrate}. */
class MigrationClientTest {
  private final SpillwayConnectionFactory factory =
      new SpillwayConnectionFactory(
          "vm://routed?persistent=false&forward.audit.from=orders&forward.audit.to=audit"
              + "&users.ops=a&users.app=b&rights.*.send=>&rights.*.consume=>&rights.ops.manage=>");
  private final BrokerAdmin admin = factory.createAdmin("ops", "a");

  @AfterEach
  void close() {
    admin.close();
    factory.close();
  }

  private JMSContext connect(String user, String password, String clientId) {
    JMSContext jms = factory.createContext(user, password);
    jms.setClientID(clientId);
    return jms;
  }

  private List<QueueInfo> withMessages() {
    return admin.queues(QueueQuery.deepest(10)).queues().stream()
        .filter(it -> it.depth() > 0)
        .toList();
  }

  @Test
  void aSubscriptionThatAManagerMakesForAnotherCanBeUsedByItsApplication() {
    try (JMSContext ops = connect("ops", "a", MigrationClient.idToSubscribeFor("shop"));
        JMSContext app = connect("app", "b", "shop");
        JMSContext pretender = connect("app", "b", MigrationClient.idToSubscribeFor("other"))) {
      Topic news = ops.createTopic("news");
      ops.createDurableConsumer(news, "s").close();
      ops.createProducer().send(news, "backlog");

      assertThat(app.createDurableConsumer(news, "s").receiveBodyNoWait(String.class))
          .isEqualTo("backlog");
      assertThatThrownBy(() -> pretender.createDurableConsumer(news, "s"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @Test
  void suchASubscriptionCanBeOpenedAsASharedOne() {
    try (JMSContext ops = connect("ops", "a", MigrationClient.idToSubscribeFor("shop"));
        JMSContext app = connect("app", "b", "shop")) {
      Topic news = ops.createTopic("news");
      ops.createDurableConsumer(news, "s").close();
      ops.createProducer().send(news, "backlog");

      app.createSharedDurableConsumer(news, "s");

      assertThat(app.createSharedDurableConsumer(news, "s").receiveBodyNoWait(String.class))
          .isEqualTo("backlog");
    }
  }

  @Test
  void onlyAManagerGetsPastAForwardingRule() {
    try (JMSContext ops = connect("ops", "a", MigrationClient.ID_PREFIX + 1);
        JMSContext app = connect("app", "b", MigrationClient.ID_PREFIX + 2)) {
      ops.createProducer().send(ops.createQueue("orders"), "routed");

      assertThatThrownBy(() -> app.createProducer().send(app.createQueue("orders"), "unseen"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      assertThat(withMessages()).extracting(QueueInfo::name).containsExactly("orders");
    }
  }

  @Test
  void onlyAManagerReachesOneSubscriptionAndOnlyByItsOwnTopic() {
    try (JMSContext ops = connect("ops", "a", MigrationClient.ID_PREFIX + 1);
        JMSContext app = connect("app", "b", MigrationClient.ID_PREFIX + 2)) {
      app.createDurableConsumer(app.createTopic("news.>"), "one", "n = 1", false).close();
      long id = admin.queues(QueueQuery.deepest(10)).queues().get(0).id();
      app.createDurableConsumer(app.createTopic("news.>"), "other").close();
      Topic one = ops.createTopic(MigrationClient.addressOf("news.eu", id));

      ops.createProducer().send(one, "selected by the old broker");

      assertThatThrownBy(() -> app.createProducer().send(one, "no"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      assertThatThrownBy(
              () ->
                  ops.createProducer()
                      .send(ops.createTopic(MigrationClient.addressOf("sport", id)), "no"))
          .isInstanceOf(InvalidDestinationRuntimeException.class);
      assertThat(withMessages()).extracting(QueueInfo::subscription).containsExactly("one");
    }
  }
}
