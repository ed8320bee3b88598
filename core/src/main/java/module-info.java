/** What Spillway's clients, broker and protocols share. Only the admin API is for applications. */
@SuppressWarnings("module") // The modules that are named below are built after this one.
module io.spillway.core {
  requires static org.jspecify;
  requires transitive java.transaction.xa;
  requires org.slf4j;

  exports io.spillway.admin;
  exports io.spillway.config to
      io.spillway.replication,
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol,
      io.spillway.protocol.spillway,
      io.spillway.protocol.stomp,
      io.spillway.broker,
      io.spillway.jms,
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.link to
      io.spillway.replication,
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol,
      io.spillway.protocol.spillway,
      io.spillway.protocol.stomp,
      io.spillway.broker,
      io.spillway.jms,
      io.spillway.junit,
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.message to
      io.spillway.replication,
      io.spillway.protocol,
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol.spillway,
      io.spillway.protocol.stomp,
      io.spillway.broker,
      io.spillway.jms,
      io.spillway.server;
  exports io.spillway.metrics to
      io.spillway.broker,
      io.spillway.server,
      io.spillway.spring;
  exports io.spillway.wire to
      io.spillway.replication,
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol.spillway,
      io.spillway.protocol.stomp,
      io.spillway.protocol,
      io.spillway.jms,
      io.spillway.server;
}
