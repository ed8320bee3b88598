package io.spillway.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Open Liberty, with a user directory of its own. */
class OpenLiberty implements Product {
  private static final Path TOOLS = Archives.SERVERS.resolve("wlp/bin/tools");

  @Override
  public List<String> install(Path folder, int port, String brokerUrl, String addedPackage)
      throws IOException {
    Path server = Files.createDirectories(folder.resolve("servers/shop"));
    Files.writeString(server.resolve("server.xml"), configuration());
    Files.writeString(
        Files.createDirectories(server.resolve("configDropins/overrides")).resolve("beans.xml"),
        Archives.configuration("open-liberty/test-beans.xml"));
    deploy(server, addedPackage);
    return List.of(
        "-Dhttp.port=" + port,
        "-Dcommand.port=-1",
        "-Dspillway.url=" + brokerUrl,
        "-Ddefined.url=",
        "-javaagent:" + TOOLS.resolve("ws-javaagent.jar"),
        "@" + Archives.SERVERS.resolve("wlp/lib/platform/java/java9.options"),
        "-jar",
        TOOLS.resolve("ws-server.jar").toString(),
        "shop");
  }

  String configuration() throws IOException {
    return Archives.configuration("open-liberty/server.xml");
  }

  void deploy(Path server, String addedPackage) throws IOException {
    Archives.copyAdapter(server);
    Archives.writeApplication(server.resolve("apps"), addedPackage);
  }

  @Override
  public List<String> startedMessages() {
    // On a slow machine the server reports that it is ready before the application has started.
    return List.of("CWWKF0011I", "CWWKZ0001I");
  }

  @Override
  public String refusedMessage() {
    return "J2CA8802E";
  }
}
