package io.spillway.manual;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.NodeInfo;
import io.spillway.admin.QueueRef;
import io.spillway.config.BrokerUrl;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.remote.RemoteCluster;
import io.spillway.server.BrokerListener;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Follows the tutorial and the guides as a reader does, with the commands and files they show. */
@Tag("slow")
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The pages use a Unix shell.")
class WorkedExamplesTest {
  private static final long WAIT_MILLIS = 60_000;

  @TempDir Path directory;

  @Test
  void theTutorialsMessagesSurviveARestartAndACrash() throws Exception {
    Files.createSymbolicLink(directory.resolve("examples"), Page.ROOT.resolve("examples"));
    try (var terminal = new Terminal(directory, Page.read("docs/tutorial.md"))) {
      terminal.run("2. Use an embedded broker");
      assertThat(directory.resolve("spillway-data/shop")).isNotEmptyDirectory();
      terminal.run("3. Start a server");
      assertThat(get(terminal.localize("http://127.0.0.1:8161"))).contains("<title>");
      terminal.run("4. Look at the console");
      terminal.killServer();
      terminal.run("5. Survive a crash");
      terminal.assertFinished();
    } finally {
      Files.delete(directory.resolve("examples"));
    }
  }

  @Test
  void theProductionServerGivesEachUserTheRightsForItsWork() throws Exception {
    Page page = Page.read("docs/guides/production-server.md");
    try (var terminal = new Terminal(directory, page)) {
      terminal.run("1. Make a certificate");
      Files.writeString(
          Path.of(terminal.localize("/etc/spillway/spillway.properties")),
          terminal.localize(page.blocks("properties").get(0)));
      terminal.run("3. Add the users");
      terminal.run("4. Start the server");
      terminal.run("5. Try the rights");
      terminal.assertFinished(1);

      try (var factory =
          new SpillwayConnectionFactory(terminal.localize("ssl://localhost:61616"))) {
        factory.set("trustStore", directory.resolve("trust.p12").toString());
        factory.set("trustStorePassword", "trust-secret");
        factory.set("connectTimeout", "2m"); // A busy machine is slow to hash a password.
        assertThat(askForAQuote(factory)).isEqualTo("2.50");
        assertThatThrownBy(factory::createContext).isInstanceOf(JMSSecurityRuntimeException.class);
        try (BrokerAdmin admin = factory.createAdmin("ops", Terminal.PASSWORD)) {
          QueueRef billing = QueueRef.named("Consumer.billing.VirtualTopic.Orders");
          assertThat(admin.queue(billing).limits().maxBytes()).isEqualTo(10L << 30);
        }
      }
    }
  }

  private static String askForAQuote(ConnectionFactory factory) throws JMSException {
    try (JMSContext shop = factory.createContext("shop", Terminal.PASSWORD);
        JMSContext pricing = factory.createContext("pricing", Terminal.PASSWORD)) {
      Queue quotes = shop.createQueue("quotes");
      Queue replies = shop.createTemporaryQueue();
      shop.createProducer().setJMSReplyTo(replies).send(quotes, "tea");
      Message request = pricing.createConsumer(quotes).receive(WAIT_MILLIS);
      pricing.createProducer().send(request.getJMSReplyTo(), "2.50");
      return shop.createConsumer(replies).receiveBody(String.class, WAIT_MILLIS);
    }
  }

  @Test
  void theStandbyTakesOver() throws Exception {
    try (var terminal = new Terminal(directory, Page.read("docs/guides/standby.md"))) {
      terminal.run("Start both servers");
      terminal.killServer();
      terminal.run("Take over");
      terminal.assertFinished();
    }
  }

  @Test
  void aClusterOutlivesANodeAndTakesItsReplacement() throws Exception {
    Page page = Page.read("docs/guides/cluster.md");
    try (var terminal = new Terminal(directory, page)) {
      Files.writeString(
          directory.resolve("cluster.properties"),
          terminal.localize(page.blocks("properties").get(0)));
      terminal.run("1. Initialise the nodes");
      terminal.run("2. Start them");
      awaitThreeWorkingNodes(terminal);
      terminal.run("3. See who leads");
      terminal.killServer();
      terminal.run("4. Lose a node");
      terminal.run("Replace a node");
      terminal.assertFinished();
      awaitThreeWorkingNodes(terminal);
    }
  }

  private static void awaitThreeWorkingNodes(Terminal terminal) {
    var first = BrokerUrl.parse(terminal.localize("tcp://127.0.0.1:61616"));
    ClusterAdmin cluster = new RemoteCluster(first, null, null);
    await()
        .atMost(Duration.ofMillis(WAIT_MILLIS))
        .untilAsserted(
            () -> assertThat(cluster.status().members()).hasSize(3).allMatch(NodeInfo::works));
  }

  @Test
  void aBackupRestoresWhatWasSentBeforeIt() throws Exception {
    try (var terminal = new Terminal(directory, Page.read("docs/guides/backup-and-restore.md"))) {
      terminal.run("Back up a running server");
      terminal.stopServer();
      terminal.run("Restore");
      terminal.stopServer();
      terminal.run("Export as text");
      terminal.assertFinished();
    }
    try (var factory = embedded("data-new");
        JMSContext jms = factory.createContext()) {
      assertThat(drain(jms, "orders")).containsExactly("tea");
    }
  }

  @Test
  void anUpgradeKeepsTheMessagesAndAWayBack() throws Exception {
    unzip(
        Page.ROOT.resolve("jms-provider/src/test/resources/io/spillway/format/version-1.zip"),
        directory.resolve("data"));
    try (var terminal = new Terminal(directory, Page.read("docs/guides/upgrading.md"))) {
      terminal.run("1. Prepare");
      assertThat(formatVersion("data")).isEqualTo(1);
      terminal.run("2. Start the new release");
      terminal.stopServer();
      terminal.assertFinished();
    }
    assertThat(formatVersion("data")).isGreaterThan(1);
    assertThat(formatVersion("data-before-upgrade")).isEqualTo(1);
    try (var factory = embedded("data");
        JMSContext jms = factory.createContext()) {
      assertThat(drain(jms, "orders"))
          .containsSubsequence("copied forward", "one", "two", "three", "spilled");
      assertThat(drain(jms, "receipts")).containsExactly("tea");
    }
  }

  @Test
  void aSalvageKeepsTheUndamagedMessages() throws Exception {
    try (var factory = embedded("data");
        JMSContext jms = factory.createContext()) {
      for (String order : List.of("tea", "scones", "jam")) {
        jms.createProducer().send(jms.createQueue("orders"), order);
      }
    }
    Path segment = lastSegment("data");
    String bytes = Files.readString(segment, ISO_8859_1);
    Files.writeString(segment, bytes.replace("scones", "stones"), ISO_8859_1);

    try (var terminal = new Terminal(directory, Page.read("docs/guides/recovery.md"))) {
      terminal.run("After damage");
      terminal.assertFinished(3, 3);
    }
  }

  @Test
  void aPausedQueueIsDiagnosedAndResumed() throws Exception {
    try (var terminal = new Terminal(directory, Page.read("docs/guides/monitoring.md"))) {
      terminal.run("Find out why a queue is not draining");
      terminal.assertFinished();
      assertThat(get(terminal.localize("http://127.0.0.1:8161/health")))
          .isEqualTo("{\"status\":\"UP\"}");
    }
  }

  @Test
  void aJndiFileForActiveMqKeepsItsMeaning() throws Exception {
    try (var server = BrokerListener.start("vm://from-activemq?persistent=false&port=0")) {
      String file = Page.read("docs/guides/from-activemq.md").blocks("properties").get(0);
      var environment = new Properties();
      environment.load(new StringReader(file.replace("61616", String.valueOf(server.port()))));
      var jndi = new InitialContext(environment);
      var orders = (Queue) jndi.lookup("jms/Orders");

      try (var factory = (SpillwayConnectionFactory) jndi.lookup("ConnectionFactory");
          JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
        jms.createProducer().send(orders, "tea");
        jms.commit();
        JMSConsumer consumer = jms.createConsumer(orders);
        for (int delivery = 0; delivery < 2; delivery++) {
          assertThat(consumer.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("tea");
          jms.rollback();
        }
        assertThat(jms.createConsumer(jms.createQueue("DLQ")).receive(WAIT_MILLIS)).isNotNull();
        assertThat(jms.getClientID()).isEqualTo("shop");
      }
    }
  }

  private SpillwayConnectionFactory embedded(String dataDir) {
    var factory = new SpillwayConnectionFactory("vm://manual");
    factory.set("dataDir", directory.resolve(dataDir).toString());
    return factory;
  }

  private static List<String> drain(JMSContext jms, String queue) {
    try (JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue))) {
      return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
          .takeWhile(body -> body != null)
          .toList();
    }
  }

  private int formatVersion(String dataDir) throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(lastSegment(dataDir))).getInt(8);
  }

  private Path lastSegment(String dataDir) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve(dataDir).resolve("journal"))) {
      return files
          .filter(file -> file.toString().endsWith(".log"))
          .max(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  private static String get(String url) throws IOException {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static void unzip(Path archive, Path folder) throws IOException {
    try (var zip = new ZipInputStream(Files.newInputStream(archive))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (!entry.isDirectory()) {
          Path file = folder.resolve(entry.getName());
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
    }
  }
}
