package io.spillway.servers;

import java.io.IOException;

class JavaEe8LibertyRemoteIT extends RemoteContract {
  JavaEe8LibertyRemoteIT() throws IOException {
    super(new JavaEe8Liberty());
  }
}
