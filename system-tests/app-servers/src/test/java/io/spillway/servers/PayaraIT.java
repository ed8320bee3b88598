package io.spillway.servers;

class PayaraIT extends ContainerContract {
  PayaraIT() {
    super(new Payara());
  }
}
