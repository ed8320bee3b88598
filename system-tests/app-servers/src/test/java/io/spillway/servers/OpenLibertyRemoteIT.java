package io.spillway.servers;

import java.io.IOException;

class OpenLibertyRemoteIT extends RemoteContract {
  OpenLibertyRemoteIT() throws IOException {
    super(new OpenLiberty());
  }
}
