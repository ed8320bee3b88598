package io.spillway.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameClassPair;
import javax.naming.NamingException;
import javax.naming.Referenceable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files as they are written for ActiveMQ Classic and Artemis, with only the factory class changed.
 */
class DialectTest {
  private static final String BROKER =
      "java.naming.provider.url = vm://dialect?broker.persistent=false\n";

  private final List<AutoCloseable> opened = new ArrayList<>();
  private Context jndi;

  record Order(String item) implements Serializable {}

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  private void load(String file) throws Exception {
    var environment = new Properties();
    environment.load(new StringReader(file));
    environment.put(Context.INITIAL_CONTEXT_FACTORY, SpillwayInitialContextFactory.class.getName());
    jndi = new InitialContext(environment);
  }

  private SpillwayConnectionFactory factory(String name) throws NamingException {
    var factory = (SpillwayConnectionFactory) jndi.lookup(name);
    opened.add(factory);
    return factory;
  }

  private JMSContext connect(int mode) throws NamingException {
    JMSContext jms = factory("ConnectionFactory").createContext(mode);
    opened.add(jms);
    return jms;
  }

  private JMSContext connect(String file) throws Exception {
    load(file);
    return connect(JMSContext.AUTO_ACKNOWLEDGE);
  }

  private Destination at(String name) throws NamingException {
    return (Destination) jndi.lookup(name);
  }

  private List<String> names() throws NamingException {
    return Collections.list(jndi.list("")).stream()
        .map(NameClassPair::getName)
        .filter(name -> !name.startsWith("dynamic"))
        .toList();
  }

  private static List<String> drain(JMSConsumer consumer) {
    return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
        .takeWhile(Objects::nonNull)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "java.naming.provider.url=vm://a, vm://a",
    "brokerURL=vm://b, vm://b",
    "java.naming.provider.url=vm://a;brokerURL=vm://b, vm://b",
    "java.naming.provider.url=;brokerURL=vm://b, vm://b",
    "queue.q=q, failover:(tcp://localhost:61616)"
  })
  void theBrokerIsTheBrokerUrlOrElseTheProviderUrl(String entries, String url) throws Exception {
    load(entries.replace(';', '\n'));

    assertThat(factory("ConnectionFactory").getBrokerURL()).isEqualTo(url);
  }

  @Test
  void theDefaultFactoriesOfBothAreBound() throws Exception {
    load(BROKER);

    assertThat(names())
        .containsExactly(
            "ConnectionFactory",
            "QueueConnectionFactory",
            "TopicConnectionFactory",
            "XAConnectionFactory",
            "XAQueueConnectionFactory",
            "XATopicConnectionFactory");
  }

  @Test
  void classicsFactoryNamesReplaceTheDefaultsAndHavePropertiesOfTheirOwn() throws Exception {
    load(
        BROKER
            + """
            connectionFactoryNames = a, a.b , jms/c,
            clientID = all
            connection.a.clientID = first
            connection.a.prefetchPolicy.queuePrefetch = 1
            connection.a.b.brokerURL = vm://other?jms.clientID=outdone
            connection.a.b.clientID = second
            connection.forgotten.clientID = nobody
            """);

    assertThat(names()).containsExactly("a", "a.b", "jms");
    assertThat(Stream.of(factory("a"), factory("a.b"), factory("jms/c")))
        .extracting(SpillwayConnectionFactory::getClientID)
        .containsExactly("first", "second", "all");
    assertThat(factory("a.b").getBrokerURL()).startsWith("vm://other");
  }

  @Test
  void artemisNeedsNoProviderUrlAndAddsEachNamedFactory() throws Exception {
    load("connectionFactory.jms/own = vm://0");
    assertThat(names()).containsExactly("jms");

    load(BROKER + "connectionFactory.own = vm://0");
    assertThat(names()).hasSize(7).contains("own");
  }

  @Test
  void classicsPropertiesApplyToAllFactories() throws Exception {
    load(
        BROKER
            + """
            users.ann = secret
            userName = ann
            password = secret
            clientID = shop
            xa = TRUE
            prefetchPolicy.queuePrefetch = 1
            redeliveryPolicy.maximumRedeliveries = 2
            redeliveryPolicy.initialRedeliveryDelay = 0
            """);
    JMSContext jms = connect(JMSContext.SESSION_TRANSACTED);
    jms.createProducer().send(at("dynamicQueues/q"), "poison");
    jms.commit();
    JMSConsumer consumer = jms.createConsumer(at("dynamicQueues/q"));
    int deliveries = 0;
    for (; consumer.receiveNoWait() != null; deliveries++) {
      jms.rollback();
    }

    assertThat(deliveries).isEqualTo(3);
    assertThat(drain(jms.createConsumer(at("dynamicQueues/DLQ")))).containsExactly("poison");
    assertThat(jms.getClientID()).isEqualTo("shop");
    assertThat(factory("TopicConnectionFactory").getUserName()).isEqualTo("ann");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "vm://dialect?broker.persistent=false&broker.useJmx=false&create=true&jms.clientID=shop&jms.useAsyncSend=true",
        "vm:(broker:()/dialect?persistent=false&useJmx=false)?marshal=false&jms.clientID=shop",
        "vm://0?persistent=false;consumerWindowSize=0;reconnectAttempts=-1;type=XA_CF;clientID=shop"
      })
  void urlOptionsOfBothAreUnderstood(String url) throws Exception {
    JMSContext jms = connect("java.naming.provider.url=" + url);
    jms.createProducer().send(at("dynamicQueues/q"), "one");

    assertThat(drain(jms.createConsumer(at("dynamicQueues/q")))).containsExactly("one");
    assertThat(jms.getClientID()).isEqualTo("shop");
    assertThat(Path.of("spillway-data")).doesNotExist();
  }

  @Test
  void withCreateFalseAFactoryOnlyJoinsARunningBroker() throws Exception {
    load(BROKER + "connectionFactory.guest = vm://dialect?create=false");
    assertThatThrownBy(factory("guest")::createConnection).hasMessageContaining("create=false");

    connect(JMSContext.AUTO_ACKNOWLEDGE).createProducer().send(at("dynamicQueues/q"), "one");

    try (JMSContext guest = factory("guest").createContext()) {
      assertThat(drain(guest.createConsumer(at("dynamicQueues/q")))).containsExactly("one");
    }
  }

  @Test
  void destinationsAreNamedOrDynamic() throws Exception {
    JMSContext jms = connect(BROKER + "queue.jms/Orders=shop.orders\ntopic.Prices=shop.prices");

    assertThat(at("jms/Orders"))
        .isEqualTo(at("dynamicQueues/shop.orders"))
        .isEqualTo(jms.createQueue("shop.orders"));
    assertThat(at("Prices"))
        .isEqualTo(at("dynamicTopics/shop.prices"))
        .isEqualTo(jms.createTopic("shop.prices"));
  }

  @ParameterizedTest
  @CsvSource({"p.*, p.a", "p.>, p.a p.a.b", "p.#, p.a p.a.b"})
  void wildcardsOfBothMatch(String pattern, String matches) throws Exception {
    JMSContext jms = connect(BROKER + "topic.some=" + pattern);
    JMSConsumer consumer = jms.createConsumer(at("some"));
    Stream.of("p.a", "p.a.b", "q.a")
        .forEach(name -> jms.createProducer().send(jms.createTopic(name), name));

    assertThat(drain(consumer)).containsExactly(matches.split(" "));
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 101})
  void individualAcknowledgementTakesOneMessage(int mode) throws Exception {
    load(BROKER);
    JMSContext jms = connect(mode);
    jms.createProducer().send(at("dynamicQueues/q"), "one").send(at("dynamicQueues/q"), "two");
    JMSConsumer consumer = jms.createConsumer(at("dynamicQueues/q"));
    consumer.receive();

    consumer.receive().acknowledge();
    jms.recover();

    assertThat(drain(consumer)).containsExactly("one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AMQ_SCHEDULED_DELAY", "_AMQ_SCHED_DELIVERY"})
  void aPropertyDelaysAMessage(String property) throws Exception {
    JMSContext jms = connect(BROKER);
    long due = System.currentTimeMillis() + 200;
    jms.createProducer()
        .setProperty(property, property.endsWith("DELAY") ? 200 : due)
        .send(at("dynamicQueues/q"), "later");

    assertThat(jms.createConsumer(at("dynamicQueues/q")).receiveBody(String.class))
        .isEqualTo("later");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due);
  }

  @Test
  void aDuplicateIdDropsTheSecondSend() throws Exception {
    JMSContext jms = connect(BROKER);
    jms.createProducer()
        .setProperty("_AMQ_DUPL_ID", "1")
        .send(at("dynamicQueues/q"), "one")
        .send(at("dynamicQueues/q"), "again");

    assertThat(drain(jms.createConsumer(at("dynamicQueues/q")))).containsExactly("one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Q?consumer.exclusive=true",
        "Q?exclusive=true",
        "Q?consumer.prefetchSize=1&consumer.exclusive=TRUE"
      })
  void anExclusiveConsumerGetsEverything(String name) throws Exception {
    JMSContext jms = connect(BROKER + "queue.alone=" + name);
    JMSConsumer first = jms.createConsumer(at("alone"));
    JMSConsumer second = connect(JMSContext.AUTO_ACKNOWLEDGE).createConsumer(at("alone"));
    jms.createProducer().send(jms.createQueue("Q"), "one").send(at("alone"), "two");

    assertThat(drain(second)).isEmpty();
    assertThat(drain(first)).containsExactly("one", "two");
  }

  @Test
  void otherOptionsOnANameNeverMakeItAnotherDestination() throws Exception {
    JMSContext jms = connect(BROKER);
    JMSConsumer topic = jms.createConsumer(jms.createTopic("T?consumer.dispatchAsync=false"));
    jms.createProducer()
        .send(jms.createTopic("T"), "news")
        .send(jms.createQueue("Q"), "order")
        .send(jms.createQueue("Q?why=not"), "elsewhere");

    assertThat(drain(topic)).containsExactly("news");
    assertThat(drain(jms.createConsumer(jms.createQueue("Q?consumer.prefetchSize=0"))))
        .containsExactly("order");
    for (String option : List.of("consumer.selector", "last-value", "consumer.prefetchSise")) {
      assertThatThrownBy(() -> jms.createConsumer(jms.createQueue("Q?" + option + "=true")))
          .isInstanceOf(InvalidDestinationRuntimeException.class)
          .hasMessageContaining("'" + option + "'");
    }
  }

  @Test
  void aVirtualTopicFeedsItsConsumerQueues() throws Exception {
    JMSContext jms =
        connect(BROKER + "topic.news=VirtualTopic.X\nqueue.mine=Consumer.APP.VirtualTopic.X");
    jms.createConsumer(at("mine")).close();
    jms.createProducer().send(at("news"), "one");

    assertThat(drain(jms.createConsumer(at("mine")))).containsExactly("one");
  }

  @ParameterizedTest
  @CsvSource({
    "trustedPackages=io.spillway.jndi, true",
    "trustAllPackages=true, true",
    "deserializationAllowList=io.spillway.jndi, true",
    "deserializationWhiteList=*, true",
    "deserializationAllowList=com.acme, false",
    "trustAllPackages=false, false"
  })
  void theObjectFiltersOfBothDecide(String entry, boolean trusted) throws Exception {
    JMSContext jms = connect(BROKER + entry);
    jms.createProducer().send(at("dynamicQueues/q"), new Order("tea"));
    var received = (ObjectMessage) jms.createConsumer(at("dynamicQueues/q")).receive();

    if (trusted) {
      assertThat(received.getObject()).isEqualTo(new Order("tea"));
    } else {
      assertThatThrownBy(received::getObject).hasMessageContaining("not trusted");
    }
  }

  @Test
  void whatIsLookedUpSurvivesSerializationAndAReference() throws Exception {
    load(BROKER + "clientID=shop\nredeliveryPolicy.maximumRedeliveries=1\nqueue.jms/q=q");
    for (String name : List.of("ConnectionFactory", "jms/q")) {
      var original = (Referenceable) jndi.lookup(name);
      var bytes = new ByteArrayOutputStream();
      try (var out = new ObjectOutputStream(bytes)) {
        out.writeObject(original);
      }

      assertThat(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())
          .hasToString(original.toString());
      assertThat(
              new SpillwayObjectFactory()
                  .getObjectInstance(original.getReference(), null, null, null))
          .hasToString(original.toString());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "connection.ConnectionFactory.clientIDD, x, clientId",
    "connection.ConnectionFactory.prefetchPolicy.queuePrefech, 1, queuePrefetch",
    "connection.ConnectionFactory.brokerURL, shop, malformed",
    "deserializationDenyList, com.acme, trustedPackages",
    "queue.q, q?consumer.selector=a, createConsumer"
  })
  void aBadEntryOfEitherDialectIsNamed(String key, String value, String advice) {
    assertThatThrownBy(() -> load(BROKER + key + "=" + value))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("'" + key + "'", advice);
  }
}
