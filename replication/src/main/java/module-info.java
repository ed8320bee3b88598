/** A node of a cluster. Internal to Spillway's server. */
@SuppressWarnings("module") // The server is built after this module.
module io.spillway.replication {
  requires static org.jspecify;
  requires transitive io.spillway.broker;
  requires transitive io.spillway.journal;
  requires org.slf4j;

  exports io.spillway.replication to
      io.spillway.server;
}
