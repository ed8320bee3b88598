/** The server's end of Spillway's own protocol. Internal to Spillway. */
@SuppressWarnings("module") // The server's module is built after this one.
module io.spillway.protocol.spillway {
  requires static org.jspecify;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires transitive io.spillway.protocol;
  requires org.slf4j;

  exports io.spillway.protocol.spillway to
      io.spillway.server;
}
