/** The journal and the platform interfaces. Internal to Spillway. */
@SuppressWarnings("module") // The modules that use this one are compiled after it.
module io.spillway.journal {
  requires static org.jspecify;
  requires org.slf4j;

  exports io.spillway.platform to
      io.spillway.index,
      io.spillway.broker,
      io.spillway.replication,
      io.spillway.server;
  exports io.spillway.journal to
      io.spillway.broker,
      io.spillway.replication;
}
