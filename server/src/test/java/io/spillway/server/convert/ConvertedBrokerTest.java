package io.spillway.server.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.runtime.Server;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts a server from each conversion, and checks that it does what the XML asked for. */
@Tag("slow")
class ConvertedBrokerTest {
  @TempDir Path directory;

  @Test
  void classicsFileGivesItsRoutesRightsAndDeadLetters() throws Exception {
    var converted =
        Converted.of(directory, Converted.sample("activemq.xml"), "-Dactivemq.data=/var/amq");
    assertThat(converted.exitCode()).as(converted.out()).isEqualTo(3);
    assertThat(converted.left().lines()).hasSize(2).last().asString().contains("redeliveryPlugin");
    assertThat(converted.out()).doesNotContain("-secret");
    assertThat(converted.settings()).containsEntry("dataDir", "/var/amq/kahadb-spillway");

    try (Server server = converted.start();
        var factory = new SpillwayConnectionFactory(server.endpoint().toString());
        JMSContext till = factory.createContext("till", "till-secret");
        JMSContext ops = factory.createContext("ops", "ops-secret", Session.SESSION_TRANSACTED)) {
      till.createProducer()
          .setProperty("amount", 500)
          .setProperty("city", "Köln")
          .send(till.createQueue("shop.in"), "large");
      assertThatThrownBy(() -> till.createProducer().send(till.createQueue("shop.ledger"), "no"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      ops.createProducer()
          .send(ops.createTopic("VirtualTopic.Sales"), "sale")
          .send(ops.createQueue("shop.ledger"), "entry");
      ops.commit();

      assertThat(take(ops, "shop.in")).isEmpty();
      assertThat(take(ops, "shop.review")).containsExactly("large");
      assertThat(take(ops, "Consumer.billing.VirtualTopic.Sales")).containsExactly("sale");
      failTwice(ops, "shop.orders");
      failTwice(ops, "shop.ledger");
      assertThat(take(ops, "DLQ.shop.orders")).containsExactly("large");
      // In Classic the narrower entry inherits nothing from the wider one.
      assertThat(take(ops, "ActiveMQ.DLQ")).containsExactly("entry");
    }
  }

  @Test
  void artemissFileGivesItsAddressesLimitsAndDeadLetters() throws Exception {
    Path users =
        Files.writeString(
            directory.resolve("users"), "ops = one\ntill = two\nold = ENC(1024:AA:BB)\n");
    Path roles =
        Files.writeString(directory.resolve("roles"), "admins = ops, old\nsellers = till\n");
    var converted =
        Converted.of(
            directory, Converted.sample("broker.xml"), "--users=" + users, "--groups=" + roles);
    assertThat(converted.exitCode()).isEqualTo(3);
    assertThat(converted.left().lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("'old'", "cannot log in");

    try (Server server = converted.start();
        var factory = new SpillwayConnectionFactory(server.endpoint().toString());
        JMSContext till = factory.createContext("till", "two");
        JMSContext ops = factory.createContext("ops", "one", Session.SESSION_TRANSACTED)) {
      assertThatThrownBy(() -> factory.createContext("old", "ENC(1024:AA:BB)"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      till.createProducer().setPriority(9).send(till.createQueue("shop.in"), "urgent");
      assertThatThrownBy(() -> till.createProducer().send(till.createQueue("other"), "no"))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      ops.createProducer()
          .setProperty("sku", "a")
          .send(ops.createQueue("prices"), "1")
          .send(ops.createQueue("prices"), "2");
      ops.createProducer()
          .send(ops.createTopic("news"), "gone")
          .setProperty("kept", true)
          .send(ops.createTopic("news"), "kept");
      ops.createProducer()
          .send(ops.createQueue("small.a"), "x")
          .send(ops.createQueue("small.a"), "y");
      ops.commit();

      assertThat(take(ops, "shop.review")).containsExactly("urgent");
      assertThat(take(ops, "prices")).containsExactly("2");
      failTwice(ops, "shop.in::shop.orders");
      failTwice(ops, "news::archive");
      assertThat(take(ops, "DLQ.shop.orders")).containsExactly("urgent");
      assertThat(take(ops, "Failed")).containsExactly("kept");
      ops.createProducer().send(ops.createQueue("small.a"), "z");
      assertThatThrownBy(ops::commit).hasMessageContaining("maxMessages");
    }
  }

  @Test
  void aBrokerWhoseUsersAreUnknownLetsNobodyIn() throws Exception {
    var converted = Converted.of(directory, Converted.sample("broker.xml"));
    assertThat(converted.left()).contains("--users");

    try (Server server = converted.start();
        var factory = new SpillwayConnectionFactory(server.endpoint().toString());
        JMSContext anybody = factory.createContext()) {
      assertThatThrownBy(() -> anybody.createConsumer(anybody.createQueue("shop.orders")))
          .isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @Test
  void aConnectorWithTlsGivesAListenerWithTls() throws Exception {
    Path keys = directory.resolve("broker.ks");
    String password = "p #a\\ss=1";
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                keys.toString(),
                "-storepass",
                password)
            .start();
    assertThat(keytool.waitFor()).isZero();
    var converted =
        Converted.of(
            directory,
            """
            <broker>
              <sslContext><sslContext keyStore="file:${activemq.conf}/broker.ks" keyStorePassword="%s"/></sslContext>
              <transportConnectors><transportConnector uri="nio+ssl://localhost:61617"/></transportConnectors>
            </broker>"""
                .formatted(password));
    assertThat(converted.exitCode()).as(converted.out()).isZero();

    try (Server server = converted.start();
        var factory = new SpillwayConnectionFactory(server.endpoint().toString())) {
      assertThat(server.endpoint().toString()).startsWith("ssl://");
      factory.set("trustStore", keys.toString());
      factory.set("trustStorePassword", password);
      factory.createConnection().close();
    }
  }

  private static void failTwice(JMSContext jms, String queue) {
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
      for (int i = 0; i < 2; i++) {
        assertThat(consumer.receive(30_000)).as(queue).isNotNull();
        jms.rollback();
      }
    }
  }

  private static List<String> take(JMSContext jms, String queue) {
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
      List<String> bodies =
          Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
              .takeWhile(Objects::nonNull)
              .toList();
      jms.commit();
      return bodies;
    }
  }
}
