/** The server's end of OpenWire, ActiveMQ Classic's protocol. Internal to Spillway. */
@SuppressWarnings("requires-automatic") // ActiveMQ's jar has no module descriptor.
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
}
