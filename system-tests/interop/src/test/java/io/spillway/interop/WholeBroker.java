package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.config.PropertiesReader;
import io.spillway.config.Settings;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.convert.ConvertCommand;
import io.spillway.server.demo.LoopbackCluster;
import io.spillway.server.runtime.Server;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.server.RMIServerSocketFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import org.apache.activemq.artemis.core.config.FileDeploymentManager;
import org.apache.activemq.artemis.core.config.impl.FileConfiguration;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.virtual.CompositeQueue;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQQueue;
import picocli.CommandLine;

/** A peer, and a Spillway server whose settings {@code convert} has made from the peer's XML. */
final class WholeBroker implements AutoCloseable {
  /**
   * Classic reads XML only with Spring and XBean, so {@link #startClassic} says the same in code.
   */
  private static final String CLASSIC_XML =
      """
      <beans><broker brokerName="whole" schedulerSupport="true">
        <destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
          <virtualTopic name="VirtualTopic.>" prefix="Consumer.*."/>
          <compositeQueue name="orders" forwardOnly="false">
            <forwardTo><queue physicalName="audit"/></forwardTo>
          </compositeQueue>
        </virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>
        <transportConnectors><transportConnector uri="%s"/></transportConnectors>
      </broker></beans>""";

  private static final String ARTEMIS_XML =
      """
      <configuration xmlns="urn:activemq"><core xmlns="urn:activemq:core">
        <security-enabled>false</security-enabled>
        <journal-type>NIO</journal-type>
        <acceptors><acceptor name="main">%s?protocols=CORE</acceptor></acceptors>
        <address-settings><address-setting match="#">
          <dead-letter-address>DLQ</dead-letter-address>
          <max-delivery-attempts>7</max-delivery-attempts>
        </address-setting></address-settings>
        <diverts><divert name="copy">
          <address>orders</address><forwarding-address>audit</forwarding-address>
        </divert></diverts>
        <addresses>
          <address name="DLQ"><anycast><queue name="DLQ"/></anycast></address>
          <address name="orders"><anycast><queue name="orders"/></anycast></address>
          <address name="audit"><anycast><queue name="audit"/></anycast></address>
          <address name="VirtualTopic.Sales"><multicast><queue name="archive"/></multicast></address>
        </addresses>
      </core></configuration>""";

  private final Path directory;
  private final Peer.Kind kind;
  private final String url;
  private final Path xml;
  private final Server server;
  private final JMXConnectorServer jmx;
  final SpillwayConnectionFactory target;
  Peer peer;

  /** Runs in Classic's JMX before a job is removed, and may throw. */
  volatile Runnable beforeRemoval = () -> {};

  WholeBroker(Peer.Kind kind, Path directory) throws Exception {
    this(kind, directory, Map.of());
  }

  WholeBroker(Peer.Kind kind, Path directory, Map<String, String> moreSettings) throws Exception {
    this.kind = kind;
    this.directory = directory;
    url = "tcp://127.0.0.1:" + LoopbackCluster.freePort();
    xml =
        Files.writeString(
            directory.resolve("old.xml"), (isClassic() ? CLASSIC_XML : ARTEMIS_XML).formatted(url));
    peer = isClassic() ? startClassic() : startArtemis();
    jmx = startJmx();
    Settings settings = convert();
    for (Map.Entry<String, String> more : moreSettings.entrySet()) {
      settings = settings.with(more.getKey(), more.getValue());
    }
    server =
        Server.start(
            "converted",
            settings.with("port", "0").with("dataDir", directory.resolve("new").toString()));
    target = new SpillwayConnectionFactory(server.endpoint().toString());
  }

  boolean isClassic() {
    return kind == Peer.Kind.CLASSIC;
  }

  private Settings convert() {
    var out = new StringWriter();
    int status =
        new CommandLine(new ConvertCommand()).setOut(new PrintWriter(out)).execute(xml.toString());
    assertThat(status).as(out.toString()).isZero();
    Settings settings = Settings.none();
    for (PropertiesReader.Entry entry : PropertiesReader.read(out.toString())) {
      settings = settings.with(entry.key(), entry.value());
    }
    return settings;
  }

  private Peer startClassic() throws Exception {
    var topics = new VirtualTopic();
    topics.setName("VirtualTopic.>");
    var orders = new CompositeQueue();
    orders.setName("orders");
    orders.setForwardOnly(false);
    orders.setForwardTo(List.of(new ActiveMQQueue("audit")));
    var interceptor = new VirtualDestinationInterceptor();
    interceptor.setVirtualDestinations(new VirtualDestination[] {topics, orders});
    var broker = new BrokerService();
    broker.setBrokerName("whole");
    broker.setDataDirectoryFile(directory.resolve("old").toFile());
    broker.setSchedulerSupport(true);
    broker.setUseShutdownHook(false);
    broker.getManagementContext().setCreateConnector(false);
    broker.setDestinationInterceptors(new DestinationInterceptor[] {interceptor});
    broker.getSystemUsage().getMemoryUsage().setLimit(128 << 20);
    broker.getSystemUsage().getStoreUsage().setLimit(1 << 30);
    broker.getSystemUsage().getTempUsage().setLimit(1 << 30);
    broker.getSystemUsage().getJobSchedulerUsage().setLimit(1 << 30);
    broker.addConnector(url);
    broker.start();
    return new Peer(kind, url, broker::stop);
  }

  private Peer startArtemis() throws Exception {
    var configuration = new FileConfiguration();
    new FileDeploymentManager(xml.toUri().toString())
        .addDeployable(configuration)
        .readConfiguration();
    configuration.setBrokerInstance(directory.resolve("old").toFile());
    configuration.setJMXManagementEnabled(false).setMaxDiskUsage(-1);
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    return new Peer(kind, url, broker::stop);
  }

  private JMXConnectorServer startJmx() throws IOException {
    System.setProperty("java.rmi.server.hostname", "127.0.0.1");
    RMIServerSocketFactory loopback =
        port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    var watched =
        (MBeanServer)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {MBeanServer.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("invoke") && arguments[1].equals("removeJob")) {
                    beforeRemoval.run();
                  }
                  try {
                    return method.invoke(ManagementFactory.getPlatformMBeanServer(), arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
    JMXConnectorServer connector =
        JMXConnectorServerFactory.newJMXConnectorServer(
            new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
            Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, loopback),
            watched);
    connector.start();
    return connector;
  }

  /** After a restart, a peer knows its subscriptions and jobs only from its store. */
  void restartPeer() throws Exception {
    peer.close();
    peer = isClassic() ? startClassic() : startArtemis();
  }

  Connection connectToPeer(String clientId) throws JMSException {
    return peer.connect(
        isClassic()
            ? "?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0&jms.clientID="
                + clientId
            : "?clientID=" + clientId);
  }

  Migration migrate(String... arguments) throws IOException {
    return migrateWith("", Migration.peerJars(), arguments);
  }

  Migration migrateWith(String targetOptions, List<String> jars, String... arguments)
      throws IOException {
    List<String> all = new ArrayList<>(List.of(arguments));
    if (isClassic() && all.contains("--all")) {
      all.add("--jmx=" + jmx.getAddress());
    }
    return new Migration(
        directory, peer, server.endpoint() + targetOptions, jars, all.toArray(String[]::new));
  }

  static List<String> drain(MessageConsumer consumer) throws JMSException {
    try (consumer) {
      List<String> bodies = new ArrayList<>();
      for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
        bodies.add(next.getBody(String.class));
      }
      return bodies;
    }
  }

  @Override
  public void close() throws Exception {
    try (server;
        target) {
      jmx.stop();
      peer.close();
    }
  }
}
