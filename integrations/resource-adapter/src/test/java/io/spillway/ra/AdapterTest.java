package io.spillway.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.ra.connect.Login;
import io.spillway.ra.inbound.SpillwayActivationSpec;
import io.spillway.ra.outbound.SpillwayManagedConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.resource.spi.ResourceAdapterInternalException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

class AdapterTest {
  @Test
  void anEmbeddedBrokerRunsFromStartToStopAndKeepsItsMessages(@TempDir Path data) throws Exception {
    try (var first = new Container("vm://first?dataDir=" + data);
        Pool pool = first.pool();
        JMSContext jms = pool.factory.createContext()) {
      jms.createProducer().send(Container.configure(new AdministeredQueue(), "name=q"), "kept");

      assertThatThrownBy(() -> new Container("vm://rival?dataDir=" + data))
          .isInstanceOf(ResourceAdapterInternalException.class)
          .hasMessageContaining(data.toString());
    }

    try (var second = new Container("vm://second?dataDir=" + data)) {
      assertThat(second.browse("q")).containsExactly("kept");
    }
  }

  @Test
  void aBadUrlFailsTheStartAndIsNamed() throws Exception {
    try (var container = new Container()) {
      var adapter =
          Container.configure(new SpillwayResourceAdapter(), "brokerURL=vm://a?dataDri=b");

      assertThatThrownBy(() -> adapter.start(container.context()))
          .hasMessageContainingAll("'brokerURL'", "'dataDri'", "'dataDir'");
    }
  }

  @Test
  void noBrokerIsEverGuessed() {
    assertThatThrownBy(() -> new SpillwayManagedConnectionFactory().createConnectionFactory())
        .hasMessageStartingWith("Property 'brokerURL' is not set");
  }

  @Test
  void credentialsAreInheritedOnlyForTheSameBroker() throws Exception {
    var inherited = new Login("vm://a", "ann", "secret", null, Map.of());

    assertThat(new SpillwayActivationSpec().loginOver(inherited)).isEqualTo(inherited);
    assertThat(
            Container.configure(new SpillwayActivationSpec(), "brokerURL=vm://b")
                .loginOver(inherited))
        .isEqualTo(new Login("vm://b", null, null, null, Map.of()));
    assertThat(inherited.toString()).doesNotContain("secret");
  }

  @Test
  void aFactoryWorksWithNoContainer() throws Exception {
    try (var container = new Container()) {
      var managed = new SpillwayManagedConnectionFactory();
      managed.setResourceAdapter(container.adapter);

      try (JMSContext jms =
          ((ConnectionFactory) managed.createConnectionFactory()).createContext()) {
        jms.createProducer().send(jms.createQueue("q"), "a");
      }

      assertThat(container.browse("q")).containsExactly("a");
    }
  }

  @Test
  void anAdministeredObjectSurvivesSerialization() throws Exception {
    var topic = Container.configure(new AdministeredTopic(), "destinationName= t ", "name=");
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(topic);
    }

    assertThat(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())
        .isEqualTo(topic)
        .hasToString("topic://t")
        .isNotEqualTo(Container.configure(new AdministeredQueue(), "name=t"));
  }

  @Test
  void theDescriptorsPropertiesAllExistAndAreDocumented() throws Exception {
    String manual = Files.readString(Path.of("../../docs/reference/resource-adapter.md"));
    NodeList names =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new File("src/main/rar/META-INF/ra.xml"))
            .getElementsByTagName("config-property-name");

    assertThat(names.getLength()).isPositive();
    for (int i = 0; i < names.getLength(); i++) {
      String name = names.item(i).getTextContent();
      Node owner = names.item(i).getParentNode().getParentNode().getFirstChild();
      while (!owner.getNodeName().endsWith("-class")) {
        owner = owner.getNextSibling();
      }
      Container.configure(
          Class.forName(owner.getTextContent()).getConstructor().newInstance(), name + "=x");
      assertThat(manual).contains("`" + name + "`");
    }
  }
}
