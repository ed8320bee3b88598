/** Spillway, a Jakarta Messaging provider. */
@SuppressWarnings("module") // The modules that are named below are built after this one.
module io.spillway.jms {
  requires static org.jspecify;
  requires transitive jakarta.messaging;
  requires transitive java.naming;
  requires transitive java.transaction.xa;
  requires io.spillway.index;
  requires io.spillway.journal;
  requires java.management;
  requires org.slf4j;

  exports io.spillway.admin;
  exports io.spillway.jms;
  exports io.spillway.jndi;
  exports io.spillway.tools;
  exports io.spillway.broker to
      io.spillway.junit,
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.client.message to
      io.spillway.server;
  exports io.spillway.config to
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.link to
      io.spillway.server;
  exports io.spillway.message to
      io.spillway.server;
  exports io.spillway.metrics to
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.selector to
      io.spillway.server;
  exports io.spillway.wire to
      io.spillway.server;

  provides javax.naming.spi.InitialContextFactory with
      io.spillway.jndi.SpillwayInitialContextFactory;
}
