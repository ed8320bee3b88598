package io.spillway.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.spillway.client.destination.SpillwayQueue;
import io.spillway.client.destination.SpillwayTopic;
import io.spillway.jms.SpillwayConnectionFactory;
import java.util.Collections;
import javax.naming.ConfigurationException;
import javax.naming.Reference;
import javax.naming.Referenceable;
import javax.naming.StringRefAddr;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectFactoryTest {
  private static Object build(Reference reference) throws Exception {
    return NamingManager.getObjectInstance(reference, null, null, null);
  }

  /** A reference like the one that Tomcat makes of a {@code <Resource>}. */
  private static Reference resource(String type, String key, String value) {
    String factory = SpillwayObjectFactory.class.getName();
    Reference reference = new Reference(type, new StringRefAddr(key, value), factory, null);
    reference.add(new StringRefAddr("factory", factory));
    reference.add(new StringRefAddr("scope", "Shareable"));
    reference.add(new StringRefAddr("auth", "Container"));
    reference.add(new StringRefAddr("singleton", "true"));
    reference.add(new StringRefAddr("description", "For the shop"));
    return reference;
  }

  @Test
  void destinationsSurviveAReference() throws Exception {
    assertThat(build(new SpillwayQueue(" a/😀 ").getReference()))
        .isEqualTo(new SpillwayQueue(" a/😀 "));
    assertThat(build(new SpillwayTopic("t").getReference())).isEqualTo(new SpillwayTopic("t"));
  }

  @Test
  void aFactorySurvivesAReferenceWithItsSettings() throws Exception {
    try (SpillwayConnectionFactory factory =
        new SpillwayConnectionFactory("vm://b?memoryLimit=1MB")) {
      factory.set("memoryLimit", "2MB");
      factory.set("destination.a.>.maxMessages", "5");

      Referenceable rebuilt = (Referenceable) build(factory.getReference());

      assertThat(Collections.list(rebuilt.getReference().getAll()))
          .contains(new StringRefAddr("memoryLimit", "2MB"))
          .containsExactlyInAnyOrderElementsOf(Collections.list(factory.getReference().getAll()));
    }
  }

  @Test
  void aContainersResourcesAreBuiltFromInterfaceNames() throws Exception {
    assertThat(build(resource("jakarta.jms.XAConnectionFactory", "brokerURL", "vm://b")))
        .isInstanceOf(SpillwayConnectionFactory.class);
    assertThat(build(resource("jakarta.jms.Queue", "physicalName", "q")))
        .isEqualTo(new SpillwayQueue("q"));
    assertThat(build(resource("jakarta.jms.Topic", "destinationName", "t")))
        .isEqualTo(new SpillwayTopic("t"));
  }

  @ParameterizedTest
  @CsvSource({
    "jakarta.jms.ConnectionFactory,url,vm://b,no brokerURL",
    "jakarta.jms.ConnectionFactory,brokerURL,b,malformed",
    "jakarta.jms.Queue,physicalname,q,physicalname",
    "jakarta.jms.Queue,auth,Container,no name",
    "javax.jms.Queue,name,q,jakarta.jms.Queue"
  })
  void aBadResourceIsRefusedWithTheCause(String type, String key, String value, String cause) {
    assertThatExceptionOfType(ConfigurationException.class)
        .isThrownBy(() -> build(resource(type, key, value)))
        .withMessageContaining(cause);
  }

  @Test
  void aForeignAttributePassesAndAMisspeltOneIsRefused() throws Exception {
    Reference resource = resource("jakarta.jms.ConnectionFactory", "brokerURL", "vm://b");
    resource.add(new StringRefAddr("brokerName", "LocalActiveMQBroker"));
    assertThat(build(resource)).hasToString("SpillwayConnectionFactory[vm://b]");

    resource.add(new StringRefAddr("clientid", "shop"));
    assertThatExceptionOfType(ConfigurationException.class)
        .isThrownBy(() -> build(resource))
        .withMessageContainingAll("'clientid'", "'clientId'");
  }

  @Test
  void otherObjectsAreLeftToOtherFactories() throws Exception {
    SpillwayObjectFactory factory = new SpillwayObjectFactory();

    assertThat(factory.getObjectInstance("text", null, null, null)).isNull();
    assertThat(factory.getObjectInstance(new Reference("javax.sql.DataSource"), null, null, null))
        .isNull();
  }
}
