package io.spillway.servers;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Payara Micro, with no cluster. */
final class Payara implements Product {
  private static final Path JAR = Archives.SERVERS.resolve("payara-micro.jar");

  /** The data grid listens on every interface, even with {@code --nocluster}. */
  private static final String GRID = "<hazelcast-config-specific-configuration enabled=";

  @Override
  public List<String> install(Path folder, int port, String brokerUrl, String addedPackage)
      throws IOException {
    try (var jar = FileSystems.newFileSystem(JAR)) {
      String domain = Files.readString(jar.getPath("MICRO-INF/domain/domain.xml"));
      Files.writeString(
          folder.resolve("domain.xml"),
          domain
              .replace("<network-listener ", "<network-listener address=\"127.0.0.1\" ")
              .replace(GRID + "\"true\"", GRID + "\"false\""));
    }
    Files.writeString(
        folder.resolve("spillway.asadmin"), Archives.configuration("payara/spillway.asadmin"));
    Archives.copyAdapter(folder);
    Archives.writeApplication(folder, addedPackage);
    return List.of(
        "-Dspillway.url=" + brokerUrl,
        "-Ddefined.url=",
        "-Dcom.sun.enterprise.connectors.inbound.ramid=spillway",
        "-Djava.io.tmpdir=" + folder,
        "-jar",
        JAR.toString(),
        "--nohazelcast",
        "--disablephonehome",
        "--domainconfig",
        "domain.xml",
        "--port",
        Integer.toString(port),
        "--postbootcommandfile",
        "spillway.asadmin");
  }

  @Override
  public List<String> startedMessages() {
    return List.of(" ready in ");
  }

  @Override
  public String refusedMessage() {
    return "Exception while loading the app";
  }
}
