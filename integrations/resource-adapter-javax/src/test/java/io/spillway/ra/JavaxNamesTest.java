package io.spillway.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jndi.SpillwayObjectFactory;
import io.spillway.ra.inbound.SpillwayActivationSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.jms.ConnectionMetaData;
import javax.jms.JMSContext;
import javax.jms.JMSException;
import javax.jms.Queue;
import javax.naming.NamingException;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the compiler cannot check in the two generated builds: names in text, and versions. */
class JavaxNamesTest {
  @Test
  void aConnectionReportsJmsTwo(@TempDir Path folder) throws Exception {
    try (var factory = new SpillwayConnectionFactory("vm://javax")) {
      factory.set("dataDir", folder.toString());
      try (JMSContext context = factory.createContext()) {
        ConnectionMetaData metaData = context.getMetaData();

        assertThat(metaData.getJMSVersion()).isEqualTo("2.0");
        assertThat(metaData.getJMSMajorVersion()).isEqualTo(2);
        assertThat(metaData.getJMSMinorVersion()).isZero();
      }
    }
  }

  @Test
  void anExceptionKeepsItsLinkedException() {
    try (var factory = new SpillwayConnectionFactory("vm://javax")) {
      factory.set("lowWatermark", "2000");
      factory.set("highWatermark", "1000");

      assertThatThrownBy(factory::createConnection)
          .isInstanceOfSatisfying(
              JMSException.class,
              e -> assertThat(e.getLinkedException()).isInstanceOf(IllegalArgumentException.class));
    }
  }

  @Test
  void aContainersReferenceNamesAJavaxType() throws Exception {
    assertThat(((Queue) resolve("javax.jms.Queue")).getQueueName()).isEqualTo("orders");
    assertThatThrownBy(() -> resolve("jakarta.jms.Queue"))
        .hasMessageContaining("Use javax.jms.ConnectionFactory, javax.jms.Queue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"javax.jms", "jakarta.jms"})
  void aDestinationTypeMayHaveEitherName(String api) {
    var spec = new SpillwayActivationSpec();
    spec.setDestination("news");

    spec.setDestinationType(api + ".Topic");
    assertThatCode(spec::validate).doesNotThrowAnyException();
    spec.setDestinationType(api + ".Destination");
    assertThatThrownBy(spec::validate)
        .hasMessageContaining("expected javax.jms.Queue or javax.jms.Topic");
  }

  @Test
  void theDescriptorIsForConnectorOnePointSeven() throws IOException {
    assertThat(Files.readString(Path.of("target/generated-sources/javax/rar/META-INF/ra.xml")))
        .contains("xmlns=\"http://xmlns.jcp.org/xml/ns/javaee\"", "connector_1_7.xsd")
        .contains("version=\"1.7\"", "<eis-type>JMS 2.0</eis-type>")
        .doesNotContainIgnoringCase("jakarta");
  }

  private static Object resolve(String type) throws NamingException {
    var name = new StringRefAddr("destinationName", "orders");
    var reference = new Reference(type, name, SpillwayObjectFactory.class.getName(), null);
    return new SpillwayObjectFactory().getObjectInstance(reference, null, null, null);
  }
}
