package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** ActiveMQ Classic's own resource adapter, in Open Liberty, speaks OpenWire to a server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClassicAdapterIT {
  @AutoClose private BrokerProcess broker;
  private AppServer server;

  private static final class LibertyWithClassic extends OpenLiberty {
    @Override
    public List<String> install(Path folder, int port, String brokerUrl, String addedPackage)
        throws IOException {
      List<String> arguments =
          new ArrayList<>(super.install(folder, port, brokerUrl, addedPackage));
      // Or the client listens on every interface for a moment, to find a number for its ids.
      arguments.add(0, "-Dactivemq.idgenerator.localport=1");
      return arguments;
    }

    @Override
    String configuration() throws IOException {
      return Archives.configuration("open-liberty/classic-adapter.xml");
    }

    @Override
    void deploy(Path server, String addedPackage) throws IOException {
      Files.copy(Archives.SERVERS.resolve("activemq-rar.rar"), server.resolve("activemq.rar"));
      // The example injects a JMSContext, which this adapter cannot give.
      Archives.addPackage(
          Files.createDirectories(server.resolve("apps")).resolve("shop.war"), addedPackage);
      Files.delete(server.resolve("configDropins/overrides/beans.xml"));
    }
  }

  @BeforeAll
  void start() throws IOException {
    broker = new BrokerProcess();
    broker.start();
    server = new AppServer(new LibertyWithClassic(), "failover:(" + broker.url() + ")", "classic");
    server.start();
  }

  @AfterAll
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void concurrentDeliveriesEachCommitOnce() throws Exception {
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      String item = (i % 4 == 0 ? "fragile-" : "plain-") + i;
      server.post("orders?item=" + item);
      expected.add(item + " on delivery " + (i % 4 == 0 ? 2 : 1));
    }

    assertThat(Stream.generate(this::nextInvoice).limit(40))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(server.post("invoices")).isEqualTo("No invoice");
  }

  @Test
  void aUserTransactionTakesBackASendAndAReceive() throws Exception {
    server.post("orders?item=dropped&undo");
    server.post("orders?item=tea");

    assertThat(server.awaitOtherThan("No invoice", "invoices?undo")).isEqualTo("tea on delivery 1");
    assertThat(nextInvoice()).isEqualTo("tea on delivery 1");
    assertThat(server.post("invoices")).isEqualTo("No invoice");
  }

  @Test
  void beansAndPoolsCarryOnAfterTheBrokerIsKilled() throws Exception {
    server.post("orders?item=early");
    assertThat(nextInvoice()).isEqualTo("early on delivery 1");

    broker.kill();
    broker.start();

    server.post("orders?item=late");
    assertThat(nextInvoice()).isEqualTo("late on delivery 1");
  }

  private String nextInvoice() {
    return server.awaitOtherThan("No invoice", "invoices");
  }
}
