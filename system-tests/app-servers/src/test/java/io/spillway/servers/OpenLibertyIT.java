package io.spillway.servers;

class OpenLibertyIT extends ContainerContract {
  OpenLibertyIT() {
    super(new OpenLiberty());
  }
}
