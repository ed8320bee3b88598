/** The server's end of STOMP, over TCP and WebSocket. Internal to Spillway. */
@SuppressWarnings("module") // The server's module is built after this one.
module io.spillway.protocol.stomp {
  requires static org.jspecify;
  requires com.fasterxml.jackson.core;
  requires com.fasterxml.jackson.databind;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.codec.http;
  requires io.netty.common;
  requires transitive io.spillway.protocol;
  requires java.xml;

  exports io.spillway.protocol.stomp to
      io.spillway.server;
}
