/** Spillway, a Jakarta Messaging provider. */
module io.spillway.jms {
  requires static org.jspecify;
  requires transitive jakarta.messaging;
  requires transitive java.naming;
  requires transitive java.transaction.xa;
  requires io.spillway.index;
  requires io.spillway.journal;
  requires org.slf4j;

  exports io.spillway.jms;
}
