package io.spillway.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.deploy.LoopbackContainer.Spec;
import io.spillway.server.cli.InProcess;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the three nodes of each manifest in {@code deploy}, without a container engine. */
@Tag("slow")
@EnabledOnOs(value = OS.LINUX, disabledReason = "Each node takes a loopback address of its own.")
class DeploymentTest {
  @TempDir Path directory;
  private final List<LoopbackContainer> nodes = new ArrayList<>();

  @AfterEach
  void killTheNodes() {
    nodes.forEach(LoopbackContainer::close);
  }

  @Test
  void theComposeFilesNodesFormAClusterThatOutlivesOneOfThem() throws Exception {
    start(Manifests.compose());
    assertThat(nodes.get(0).exec("spillway send orders tea " + asApp())).contains("Sent 1");

    nodes.get(0).stop();

    assertThat(nodes.get(0).log()).contains("Spillway has stopped");
    assertThat(nodes.get(1).exec("spillway receive orders " + asApp())).contains("tea");
  }

  @Test
  void theServerCanReadTheStatefulSetsFile() throws IOException {
    Path file =
        Files.writeString(directory.resolve("file"), Manifests.kubernetes().get(0).settings());

    InProcess listed = InProcess.run("user", "list", "--config", file.toString());

    assertThat(listed.out()).as(listed.err()).contains("users.app", "rights.prometheus.view");
  }

  @Test
  @Tag("full-size")
  void theStatefulSetsNodesCanBeRestartedInTurn() throws Exception {
    start(Manifests.kubernetes());
    assertThat(nodes.get(0).exec("spillway send orders tea " + asApp())).contains("Sent 1");

    for (LoopbackContainer node : nodes) {
      node.stop();
      node.start();
      awaitProbes(node);
    }

    assertThat(nodes.get(1).exec("spillway receive orders " + asApp())).contains("tea");
    assertThat(nodes.get(2).exec("spillway cluster status")).contains("spillway-0", "spillway-2");
    assertThat(nodes.get(0).log().lines()).allMatch(line -> line.startsWith("{\"time\":"));
  }

  private String asApp() throws IOException {
    return "--user app --password=" + Files.readString(directory.resolve("secrets/app-password"));
  }

  private void start(List<Spec> specs) throws Exception {
    makeSecrets(specs);
    // Builds that run side by side take different addresses, and so can have the same ports.
    String network = "127.77." + ProcessHandle.current().pid() % 256 + ".";
    List<String> hosts = new ArrayList<>(List.of("127.0.0.1 localhost"));
    for (Spec spec : specs) {
      String address = network + (nodes.size() + 1);
      hosts.add(address + " " + spec.hostName());
      nodes.add(new LoopbackContainer(spec, address, directory));
    }
    Files.write(directory.resolve("hosts"), hosts);
    for (LoopbackContainer node : nodes) {
      node.start();
    }
    for (LoopbackContainer node : nodes) {
      awaitProbes(node);
    }
  }

  private void makeSecrets(List<Spec> specs) throws Exception {
    var script =
        new ProcessBuilder("sh", LoopbackContainer.DEPLOY + "/make-secrets", "secrets")
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("keytool").toFile());
    specs.forEach(spec -> script.command().add(spec.hostName()));
    String java = Path.of(System.getProperty("java.home"), "bin") + File.pathSeparator;
    script.environment().compute("PATH", (name, path) -> java + path);
    assertThat(script.start().waitFor())
        .as(Files.readString(directory.resolve("keytool")))
        .isZero();
  }

  private void awaitProbes(LoopbackContainer node) throws Exception {
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(
        KeyStore.getInstance(
            directory.resolve("secrets/trust.p12").toFile(), "changeit".toCharArray()));
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    assertThat(node.spec.probes()).isNotEmpty();
    for (String path : node.spec.probes()) {
      URI probe = URI.create("https://" + node.address + ":8161" + path);
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(250))
          .ignoreExceptionsInstanceOf(IOException.class)
          .failFast(() -> assertThat(node.isRunning()).as(node.log()).isTrue())
          .untilAsserted(() -> assertThat(status(probe, tls)).as(node.log()).isEqualTo(200));
    }
  }

  /** As the kubelet does, it calls a node by its address, which the certificate does not name. */
  private static int status(URI probe, SSLContext tls) throws IOException {
    var connection = (HttpsURLConnection) probe.toURL().openConnection();
    connection.setSSLSocketFactory(tls.getSocketFactory());
    connection.setHostnameVerifier((host, session) -> true);
    connection.setReadTimeout(30_000);
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }
}
