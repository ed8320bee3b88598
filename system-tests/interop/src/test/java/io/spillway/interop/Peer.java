package io.spillway.interop;

import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;

/** A real broker of another provider, in this JVM, with its own store and a port on loopback. */
public record Peer(Kind kind, String url, AutoCloseable broker) implements AutoCloseable {
  public enum Kind {
    CLASSIC("org.apache.activemq.jndi.ActiveMQInitialContextFactory"),
    ARTEMIS("org.apache.activemq.artemis.jndi.ActiveMQInitialContextFactory");

    final String contextFactory;

    Kind(String contextFactory) {
      this.contextFactory = contextFactory;
    }
  }

  public static Peer start(Kind kind, Path directory) throws Exception {
    return kind == Kind.CLASSIC ? classic(directory) : artemis(directory);
  }

  private static Peer classic(Path directory) throws Exception {
    var broker = new BrokerService();
    broker.setDataDirectoryFile(directory.toFile());
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.setAdvisorySupport(false);
    broker.getSystemUsage().getMemoryUsage().setLimit(256 << 20);
    broker.getSystemUsage().getStoreUsage().setLimit(1 << 30);
    broker.getSystemUsage().getTempUsage().setLimit(1 << 30);
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    return new Peer(
        Kind.CLASSIC, "tcp://127.0.0.1:" + connector.getConnectUri().getPort(), broker::stop);
  }

  private static Peer artemis(Path directory) throws Exception {
    String url = "tcp://127.0.0.1:" + LoopbackCluster.freePort();
    var configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setJournalType(JournalType.NIO)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("loopback", url);
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    return new Peer(Kind.ARTEMIS, url, broker::stop);
  }

  /** Connects with the peer's own client. */
  public Connection connect(String options) throws JMSException {
    ConnectionFactory factory =
        kind == Kind.CLASSIC
            ? new ActiveMQConnectionFactory(url + options)
            : new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url + options);
    Connection connection = factory.createConnection();
    connection.start();
    return connection;
  }

  Path writeJndiFile(Path file) throws IOException {
    return Files.writeString(
        file,
        "java.naming.factory.initial = %s \r\njava.naming.provider.url = %s\r\nqueue.jms/Orders = orders\r\n"
            .formatted(kind.contextFactory, url));
  }

  @Override
  public void close() throws Exception {
    broker.close();
  }
}
