/** Spillway's network listener, command line and web console. */
@SuppressWarnings("requires-automatic") // Micrometer's jars name their modules in the manifest.
module io.spillway.server {
  requires static ch.qos.logback.classic;
  requires static ch.qos.logback.core;
  requires static jul.to.slf4j;
  requires static org.jspecify;
  requires com.fasterxml.jackson.databind;
  requires info.picocli;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.codec.http;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires io.prometheus.metrics.model;
  requires io.spillway.broker;
  requires io.spillway.protocol.amqp;
  requires io.spillway.protocol.openwire;
  requires io.spillway.protocol.spillway;
  requires io.spillway.protocol.stomp;
  requires io.spillway.replication;
  requires transitive io.spillway.jms;
  requires java.management;
  requires java.naming;
  requires java.xml;
  requires jdk.unsupported;
  requires micrometer.core;
  requires micrometer.registry.prometheus;
  requires org.slf4j;

  exports io.spillway.server;

  opens io.spillway.server.cli to
      info.picocli;
  opens io.spillway.server.convert to
      info.picocli;
  opens io.spillway.server.migrate to
      info.picocli;
}
