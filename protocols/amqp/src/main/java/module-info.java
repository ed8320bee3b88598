/** The server's end of AMQP 1.0. Internal to Spillway. */
// protonj2's jar has no module descriptor, and the server's module is built after this one.
@SuppressWarnings({"requires-automatic", "module"})
module io.spillway.protocol.amqp {
  requires static org.jspecify;
  requires io.netty.buffer;
  requires io.netty.common;
  requires transitive io.spillway.protocol;
  requires org.apache.qpid.protonj2;

  exports io.spillway.protocol.amqp to
      io.spillway.server;
}
