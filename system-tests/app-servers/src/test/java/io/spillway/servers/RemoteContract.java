package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The same again, and more, with a broker that has a process of its own and asks for passwords. */
abstract class RemoteContract extends ContainerContract {
  private static final Path JAR = Path.of("../../server/target/spillway.jar").toAbsolutePath();

  private final Path folder = Archives.newFolder("broker");
  private final int port = Child.freePort();
  @AutoClose private Child broker;

  RemoteContract(Product product) throws IOException {
    super(product);
  }

  @Override
  String brokerUrl() throws IOException {
    startBroker();
    return "tcp://127.0.0.1:" + port + "?user=shop&password=secret";
  }

  @Test
  void beansAndPoolsCarryOnAfterTheBrokerIsKilled() throws Exception {
    server().post("orders?item=early");
    assertThat(nextInvoice()).isEqualTo("Invoice for early, on delivery 1");

    broker.kill();
    server().process().awaitOutput("cannot connect, and will keep trying");
    startBroker();

    server().post("orders?item=late");
    assertThat(nextInvoice()).isEqualTo("Invoice for late, on delivery 1");
  }

  private void startBroker() throws IOException {
    Files.write(
        folder.resolve("broker.properties"),
        List.of(
            "dataDir=data",
            "host=127.0.0.1",
            "port=" + port,
            "users.shop=secret",
            "users.recovery=recovery"));
    broker =
        new Child(
            folder.resolve("console.log"),
            List.of("-jar", JAR.toString(), "start", "broker.properties"));
    broker.awaitOutput("Spillway is ready");
  }
}
