/** Spillway's network listener and command line. */
module io.spillway.server {
  requires static org.jspecify;
  requires info.picocli;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires transitive io.spillway.jms;
  requires java.naming;
  requires org.slf4j;

  exports io.spillway.server;

  opens io.spillway.server.cli to
      info.picocli;
  opens io.spillway.server.migrate to
      info.picocli;
}
