package io.spillway.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The runnable server in a JVM of its own, which a test may kill and start again. */
final class BrokerProcess implements AutoCloseable {
  private static final Path JAR = Path.of("../../server/target/spillway.jar").toAbsolutePath();

  private final Path folder = Archives.newFolder("broker");
  private final int port = FreePorts.take();
  private Child child;

  BrokerProcess() throws IOException {}

  String url() {
    return "tcp://127.0.0.1:" + port;
  }

  void start() throws IOException {
    Files.write(
        folder.resolve("broker.properties"),
        List.of(
            "dataDir=data",
            "host=127.0.0.1",
            "port=" + port,
            "users.shop=secret",
            "users.recovery=recovery"));
    child =
        new Child(
            folder.resolve("console.log"),
            List.of("-jar", JAR.toString(), "start", "broker.properties"));
    child.awaitOutput("Spillway is ready");
  }

  void kill() {
    child.kill();
  }

  @Override
  public void close() {
    if (child != null) {
      child.close();
    }
  }
}
