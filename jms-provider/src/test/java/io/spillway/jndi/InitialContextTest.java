package io.spillway.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.spillway.client.destination.SpillwayQueue;
import io.spillway.client.destination.SpillwayTopic;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Properties;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import javax.naming.Referenceable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitialContextTest {
  private static final String FILE =
      """
      # The shop
      java.naming.provider.url = vm://shop
      connectionFactory.jms/audit = vm://audit?memoryLimit=1MB
      queue.jms/in/orders = shop.orders
      topic.prices = shop.prices
      memoryLimit = 2mb
      """;

  /** Reads the file as the JDK reads {@code jndi.properties}. */
  private static Context context(String file) throws IOException, NamingException {
    Properties environment = new Properties();
    environment.load(new ByteArrayInputStream(file.getBytes(StandardCharsets.UTF_8)));
    environment.put(Context.INITIAL_CONTEXT_FACTORY, SpillwayInitialContextFactory.class.getName());
    return new InitialContext(environment);
  }

  private static Object setting(Context context, String factory, String key)
      throws NamingException {
    return ((Referenceable) context.lookup(factory)).getReference().get(key).getContent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "Queue", "Topic", "XA", "XAQueue", "XATopic"})
  void theProviderUrlBindsTheDefaultFactories(String kind) throws Exception {
    Context context = context(FILE);

    assertThat(context.lookup(kind + "ConnectionFactory"))
        .isInstanceOf(SpillwayConnectionFactory.class)
        .isSameAs(context.lookup(kind + "ConnectionFactory"));
    assertThat(setting(context, kind + "ConnectionFactory", "brokerURL")).isEqualTo("vm://shop");
  }

  @Test
  void aPlainSettingAppliesToEveryFactoryButANamedOneWhoseUrlSaysOtherwise() throws Exception {
    assertThat(setting(context(FILE), "ConnectionFactory", "memoryLimit")).isEqualTo("2mb");
    assertThat(context(FILE).lookup("jms/audit").toString()).contains("memoryLimit=1MB");
  }

  @Test
  void aNamedFactoryReplacesADefaultOne() throws Exception {
    Context context = context(FILE + "connectionFactory.ConnectionFactory=vm://other");

    assertThat(setting(context, "ConnectionFactory", "brokerURL")).isEqualTo("vm://other");
  }

  @Test
  void theStandardPrincipalIsTheFactoriesUser() throws Exception {
    Context context = context(FILE + "java.naming.security.principal=ann");

    assertThat(setting(context, "ConnectionFactory", "user")).isEqualTo("ann");
  }

  @Test
  void destinationsAreFoundByNestedAndDynamicNames() throws Exception {
    Context context = context(FILE);
    Context jms = (Context) context.lookup("jms");

    assertThat(context.lookup("jms/in/orders"))
        .isEqualTo(new SpillwayQueue("shop.orders"))
        .isEqualTo(jms.lookup(new CompositeName("in/orders")));
    assertThat(jms.getNameInNamespace()).isEqualTo("jms");
    assertThat(context.lookup("prices")).isEqualTo(new SpillwayTopic("shop.prices"));
    assertThat(context.lookup("dynamicQueues/a/b'c")).isEqualTo(new SpillwayQueue("a/b'c"));
    assertThat(((Context) context.lookup("dynamicTopics")).lookup("t.>"))
        .isEqualTo(new SpillwayTopic("t.>"));
  }

  @Test
  void listingShowsOneLevel() throws Exception {
    Context context = context(FILE);

    assertThat(Collections.list(context.list("")))
        .extracting(NameClassPair::getName)
        .hasSize(10)
        .contains("ConnectionFactory", "jms", "prices", "dynamicQueues");
    assertThat(Collections.list(context.list("jms")))
        .extracting(NameClassPair::getName)
        .containsExactly("audit", "in");
    assertThat(Collections.list(context.listBindings("jms/in/")))
        .extracting(Binding::getObject)
        .containsExactly(new SpillwayQueue("shop.orders"));
    assertThatExceptionOfType(NotContextException.class).isThrownBy(() -> context.list("prices"));
  }

  @Test
  void anUnknownNameListsWhatIsBound() {
    assertThatExceptionOfType(NameNotFoundException.class)
        .isThrownBy(() -> context(FILE).lookup("jms/order"))
        .withMessageContainingAll("'jms/order'", "'jms/in/orders'", "'ConnectionFactory'");
  }

  @Test
  void whatWasLookedUpWorksAfterTheContextIsClosed(@TempDir Path directory) throws Exception {
    Context context = context(FILE + "dataDir=" + directory.toString().replace('\\', '/'));
    Queue orders = (Queue) context.lookup("jms/in/orders");
    try (var factory = (SpillwayConnectionFactory) context.lookup("ConnectionFactory")) {
      context.close();

      try (JMSContext jms = factory.createContext()) {
        jms.createProducer().send(orders, "one");
        assertThat(jms.createConsumer(orders).receiveBody(String.class, 10_000)).isEqualTo("one");
      }
    }
  }

  @Test
  void nothingCanBeBoundLater() {
    assertThatExceptionOfType(OperationNotSupportedException.class)
        .isThrownBy(() -> context(FILE).bind("x", "y"));
  }

  @Test
  void aFileSavedOnWindowsWithTrailingSpacesReadsLikeACleanOne() throws Exception {
    Context context = context("\uFEFF" + FILE.replace("\n", " \t\r\n"));

    assertThat(context.lookup("prices")).isEqualTo(new SpillwayTopic("shop.prices"));
    assertThat(setting(context, "ConnectionFactory", "brokerURL")).isEqualTo("vm://shop");
  }

  @Test
  void escapedCharactersNameADestinationExactly() throws Exception {
    assertThat(context(FILE + "queue.x=gr\\u00f6\\u00dfe\\u4e2d").lookup("x"))
        .isEqualTo(new SpillwayQueue("größe中"));
  }

  @Test
  void systemPropertiesAndDefaultsMayBePartOfTheEnvironment() throws Exception {
    Properties environment = new Properties(System.getProperties());
    environment.put("queue.q", "q");
    environment.put("persistent", false);

    assertThat(new SpillwayInitialContextFactory().getInitialContext(environment).lookup("q"))
        .isEqualTo(new SpillwayQueue("q"));
  }

  @ParameterizedTest
  @CsvSource({
    "java.naming.provider.url,shop,malformed",
    "connectionFactory.x,vm://x?persistnt=true,'''persistent'''",
    "connectionFactory.x,vm://x?lowWatermark=30000,highWatermark",
    "memoryLimit,lots,a size",
    "memoryLimt,1MB,'''memoryLimit'''",
    "queues.x,x,queue.NAME",
    "queue.x,größe,UTF-8",
    "queue.x,\"x\",quotes",
    "dataDir,\"d\",quotes",
    "queue.x,'',destination name",
    "queue.,x,name to bind",
    "topic.jms/in/orders,x,Another entry"
  })
  void aBadEntryIsRefusedAtOnceAndNamed(String key, String value, String cause) {
    assertThatExceptionOfType(ConfigurationException.class)
        .isThrownBy(() -> context(FILE + key + "=" + value))
        .withMessageContainingAll("'" + key + "'", cause);
  }
}
