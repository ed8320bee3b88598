package io.spillway.servers;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** WildFly, configured by its own command-line tool. */
final class WildFly implements Product {
  static final Path HOME =
      Archives.SERVERS.resolve("wildfly-" + System.getProperty("wildfly.version"));

  @Override
  public List<String> install(Path folder, int port, String brokerUrl, String addedPackage)
      throws IOException {
    Path configuration = Files.createDirectories(folder.resolve("configuration"));
    try (Stream<Path> files = Files.list(HOME.resolve("standalone/configuration"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.copy(file, configuration.resolve(file.getFileName()));
      }
    }
    Path deployments = Files.createDirectories(folder.resolve("deployments"));
    Files.writeString(
        folder.resolve("spillway.cli"), Archives.configuration("wildfly/spillway.cli"));
    List<String> tool =
        launch(folder, brokerUrl, List.of(), "org.jboss.as.cli", "--file=spillway.cli");
    try (var cli = new Child(folder.resolve("cli.log"), tool)) {
      cli.awaitSuccess();
    }

    Archives.copyAdapter(deployments);
    try (var war =
        FileSystems.newFileSystem(Archives.writeApplication(deployments, addedPackage))) {
      Files.writeString(
          war.getPath("META-INF/MANIFEST.MF"),
          "Manifest-Version: 1.0\nDependencies: deployment.spillway.rar, org.jboss.jboss-transaction-spi\n");
    }
    List<String> options =
        List.of(
            "-Djboss.http.port=" + port,
            "-Djboss.https.port=" + FreePorts.take(),
            "-Djboss.management.http.port=" + FreePorts.take(),
            "-Djboss.tx.node.id=shop",
            "-Dlogging.configuration=" + configuration.resolve("logging.properties").toUri(),
            "-Dorg.jboss.boot.log.file=" + folder.resolve("log/server.log"),
            "-DRecoveryEnvironmentBean.periodicRecoveryPeriod=5",
            "-DRecoveryEnvironmentBean.recoveryBackoffPeriod=2",
            "-DJTAEnvironmentBean.orphanSafetyInterval=2000");
    return launch(folder, brokerUrl, options, "org.jboss.as.standalone", "-b=127.0.0.1");
  }

  private static List<String> launch(
      Path folder, String brokerUrl, List<String> options, String module, String argument) {
    List<String> arguments = new ArrayList<>(options);
    arguments.add("-Djboss.home.dir=" + HOME);
    arguments.add("-Djboss.server.base.dir=" + folder);
    arguments.add("-Dspillway.url=" + brokerUrl);
    // Only here does a factory that an annotation defines not inherit the adapter's URL.
    arguments.add("-Ddefined.url=" + brokerUrl);
    arguments.addAll(List.of("-jar", HOME.resolve("jboss-modules.jar").toString()));
    arguments.addAll(List.of("-mp", HOME.resolve("modules").toString(), module, argument));
    return arguments;
  }

  @Override
  public List<String> startedMessages() {
    return List.of("WFLYSRV0025");
  }

  @Override
  public String refusedMessage() {
    return "WFLYEJB0501";
  }
}
