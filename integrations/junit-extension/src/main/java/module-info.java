/** A throwaway Spillway broker for JUnit Jupiter tests. */
module io.spillway.junit {
  requires static org.jspecify;
  requires io.spillway.broker;
  requires transitive io.spillway.jms;
  requires transitive org.junit.jupiter.api;

  exports io.spillway.junit;

  opens io.spillway.junit to
      org.junit.platform.commons;
}
