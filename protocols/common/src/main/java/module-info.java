/** What all of Spillway's protocols share. Internal to Spillway. */
@SuppressWarnings("module") // The modules that are named below are built after this one.
module io.spillway.protocol {
  requires static org.jspecify;
  requires transitive io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires transitive io.netty.transport;
  requires transitive io.spillway.core;
  requires java.naming;
  requires org.slf4j;

  exports io.spillway.protocol to
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol.spillway,
      io.spillway.protocol.stomp,
      io.spillway.server;
  exports io.spillway.protocol.foreign to
      io.spillway.protocol.amqp,
      io.spillway.protocol.openwire,
      io.spillway.protocol.stomp;
}
