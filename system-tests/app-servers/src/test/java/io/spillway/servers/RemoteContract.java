package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The same again, and more, with a broker that has a process of its own and asks for passwords. */
abstract class RemoteContract extends ContainerContract {
  @AutoClose private final BrokerProcess broker = new BrokerProcess();

  RemoteContract(Product product) throws IOException {
    super(product);
  }

  @Override
  String brokerUrl() throws IOException {
    broker.start();
    return broker.url() + "?user=shop&password=secret";
  }

  @Test
  void beansAndPoolsCarryOnAfterTheBrokerIsKilled() throws Exception {
    server().post("orders?item=early");
    assertThat(nextInvoice()).isEqualTo("Invoice for early, on delivery 1");

    broker.kill();
    server().process().awaitOutput("cannot connect, and will keep trying");
    broker.start();

    server().post("orders?item=late");
    assertThat(nextInvoice()).isEqualTo("Invoice for late, on delivery 1");
  }
}
