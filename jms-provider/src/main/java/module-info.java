/** Spillway, a Jakarta Messaging provider. */
@SuppressWarnings("module") // The server's module is built after this one.
module io.spillway.jms {
  requires static org.jspecify;
  requires static transitive io.spillway.broker; // Optional, and the home of the store tools.
  requires transitive io.spillway.core;
  requires transitive jakarta.messaging;
  requires transitive java.naming;
  requires org.slf4j;

  exports io.spillway.jms;
  exports io.spillway.jndi;
  exports io.spillway.client.message to
      io.spillway.server;
  exports io.spillway.remote to
      io.spillway.server;

  uses io.spillway.link.EmbeddedConnectorFactory;

  provides javax.naming.spi.InitialContextFactory with
      io.spillway.jndi.SpillwayInitialContextFactory;
}
