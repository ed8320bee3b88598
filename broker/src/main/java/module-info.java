/** Spillway's broker. Only the store tools are for applications. */
@SuppressWarnings({
  "module", // The modules that are named below are built after this one.
  "requires-automatic" // cron-utils has a module name, but no descriptor.
})
module io.spillway.broker {
  requires static org.jspecify;
  requires transitive io.spillway.core;
  requires com.cronutils;
  requires io.spillway.index;
  requires io.spillway.journal;
  requires java.management;
  requires org.slf4j;

  exports io.spillway.tools;
  exports io.spillway.broker to
      io.spillway.junit,
      io.spillway.replication,
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.broker.audit to
      io.spillway.server;
  exports io.spillway.broker.log to
      io.spillway.replication;
  exports io.spillway.broker.storage to
      io.spillway.replication;
  exports io.spillway.store to
      io.spillway.replication;
  exports io.spillway.store.body to
      io.spillway.replication;
  exports io.spillway.store.command to
      io.spillway.replication;
  exports io.spillway.selector to
      io.spillway.server;

  provides io.spillway.link.EmbeddedConnectorFactory with
      io.spillway.broker.EmbeddedConnector.Factory;
}
