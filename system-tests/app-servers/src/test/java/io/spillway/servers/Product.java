package io.spillway.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One make of application server. */
interface Product {
  /**
   * Sets a server up in an empty folder, with the adapter and the application.
   *
   * @param addedPackage the test's own classes, to go into the application
   * @return the arguments of the JVM that runs it
   */
  List<String> install(Path folder, int port, String brokerUrl, String addedPackage)
      throws IOException;

  /** Returns the texts that the server has all printed once the application can be called. */
  List<String> startedMessages();

  /** Returns what the server prints when it gives up on a bean. */
  String refusedMessage();
}
