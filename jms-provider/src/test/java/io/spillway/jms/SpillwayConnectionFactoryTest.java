package io.spillway.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillwayConnectionFactoryTest {
  @Test
  void aBadUrlOrSettingFailsAtOnce() {
    assertThatThrownBy(() -> new SpillwayConnectionFactory("http://a"))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> new SpillwayConnectionFactory(null))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> new SpillwayConnectionFactory("vm://a?highWatermark=5&lowWatermark=9"))
        .hasMessageContaining("lowWatermark");
    assertThatThrownBy(() -> new SpillwayConnectionFactory().set("memoryLimt", "1MB"))
        .hasMessageContaining("memoryLimit");
  }

  @Test
  void withNoUrlItNamesAServerAndNoEmbeddedBroker() {
    assertThat(new SpillwayConnectionFactory().getBrokerURL()).isEqualTo("tcp://localhost:61616");
  }

  @Test
  void settersThatContradictEachOtherFailTheFirstConnection(@TempDir Path dir) {
    var factory = new SpillwayConnectionFactory("vm://contradictory?dataDir=" + dir);
    factory.set("highWatermark", "5");
    factory.set("lowWatermark", "9");

    assertThatThrownBy(factory::createConnection)
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("lowWatermark");
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void aSetterOverridesTheUrlUntilItIsGivenNull() {
    var factory = new SpillwayConnectionFactory();
    factory.setUserName("setter");
    factory.setBrokerURL("vm://a?user=url");
    assertThat(factory.getUser()).isEqualTo("setter");

    factory.setUser(null);
    assertThat(factory.getUserName()).isEqualTo("url");
  }

  @Test
  void changingAClientSettingKeepsTheBrokerRunning() {
    try (var factory = new SpillwayConnectionFactory("vm://kept?persistent=false")) {
      try (JMSContext context = factory.createContext()) {
        context.createProducer().send(context.createQueue("q"), "a");
      }
      factory.setClientID("me");

      try (JMSContext context = factory.createContext()) {
        Queue queue = context.createQueue("q");
        assertThat(context.createConsumer(queue).receiveBodyNoWait(String.class)).isEqualTo("a");
      }
    }
  }

  @Test
  void passwordsAreNeverShown() {
    var factory = new SpillwayConnectionFactory("vm://a?users.ann=hush1&password=hush2");
    factory.set("users.bob", "hush3");
    factory.setPassword("hush4");

    assertThat(factory.toString()).contains("vm://a").doesNotContain("hush");
    assertThat(factory.getReference().toString()).doesNotContain("hush");
  }

  @Test
  void aSerializedFactoryKeepsItsSettings() throws Exception {
    var factory = new SpillwayConnectionFactory("vm://a?memoryLimit=1MB");
    factory.setPassword("p&ss");
    factory.setTrustedPackages(List.of("com.example", "org.example"));
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(factory);
    }

    var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    var copy = (SpillwayConnectionFactory) in.readObject();
    assertThat(copy.getBrokerURL()).isEqualTo("vm://a?memoryLimit=1MB");
    assertThat(copy.getPassword()).isEqualTo("p&ss");
    assertThat(copy.getTrustedPackages()).containsExactly("com.example", "org.example");
  }

  @Test
  void aReferenceHasTheUrlAndEachSetterValue() {
    var factory = new SpillwayConnectionFactory("vm://a?memoryLimit=1MB");
    factory.setClientID("me");

    Reference reference = factory.getReference();
    assertThat(reference.getClassName()).isEqualTo(SpillwayConnectionFactory.class.getName());
    assertThat(reference.getFactoryClassName()).isEqualTo("io.spillway.jndi.SpillwayObjectFactory");
    assertThat(Collections.list(reference.getAll()))
        .containsExactly(
            new StringRefAddr("brokerURL", "vm://a?memoryLimit=1MB"),
            new StringRefAddr("clientId", "me"));
  }

  @Test
  void aClosedFactoryMakesNoConnection() {
    var factory = new SpillwayConnectionFactory("vm://closed");
    factory.close();

    assertThatThrownBy(factory::createConnection).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(factory::createContext).isInstanceOf(IllegalStateRuntimeException.class);
  }
}
