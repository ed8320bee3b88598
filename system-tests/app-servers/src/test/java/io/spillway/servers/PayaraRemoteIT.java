package io.spillway.servers;

import java.io.IOException;

class PayaraRemoteIT extends RemoteContract {
  PayaraRemoteIT() throws IOException {
    super(new Payara());
  }
}
