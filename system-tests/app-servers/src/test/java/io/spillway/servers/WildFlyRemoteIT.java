package io.spillway.servers;

import java.io.IOException;

class WildFlyRemoteIT extends RemoteContract implements KillRecovery {
  WildFlyRemoteIT() throws IOException {
    super(new WildFly());
  }
}
