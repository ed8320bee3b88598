/** The server's end of OpenWire, ActiveMQ Classic's protocol. Internal to Spillway. */
// ActiveMQ's jar has no module descriptor, and the server's module is built after this one.
@SuppressWarnings({"requires-automatic", "module"})
module io.spillway.protocol.openwire {
  requires static org.jspecify;
  requires activemq.client;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.handler;
  requires transitive io.spillway.protocol;
  requires jakarta.messaging;
  requires java.naming;
  requires org.slf4j;

  exports io.spillway.protocol.openwire to
      io.spillway.server;
}
