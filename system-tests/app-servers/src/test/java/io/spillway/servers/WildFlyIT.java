package io.spillway.servers;

class WildFlyIT extends ContainerContract implements KillRecovery {
  WildFlyIT() {
    super(new WildFly());
  }
}
