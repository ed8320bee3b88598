package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;

/** An installed application server, which can be started, called over HTTP, killed and stopped. */
final class AppServer implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Product product;
  private final Path folder;
  private final int port = FreePorts.take();
  private final List<String> arguments;
  private Child child;
  private int starts;

  AppServer(Product product, String brokerUrl, String addedPackage) throws IOException {
    this.product = product;
    folder = Archives.newFolder(product.getClass().getSimpleName());
    arguments = product.install(folder, port, brokerUrl, addedPackage);
  }

  void start() throws IOException {
    start(product.startedMessages());
  }

  void start(List<String> awaited) throws IOException {
    child = new Child(folder.resolve("console-" + ++starts + ".log"), arguments);
    for (String text : awaited) {
      child.awaitOutput(text, product.refusedMessage());
    }
    try {
      assertThat(OpenPorts.beyondLoopback(child.pid())).as("ports beyond loopback").isEmpty();
    } catch (IOException unreadable) {
      child.awaitEnd(); // A server that has refused a bean may stop by itself.
    }
  }

  Child process() {
    return child;
  }

  String post(String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/shop/" + path))
            .timeout(Child.PATIENCE)
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode())
        .as("%s in %s: %s", path, folder, response.body())
        .isEqualTo(200);
    return response.body().strip();
  }

  /** Returns the first answer that is not the given one. */
  String awaitOtherThan(String nothing, String path) {
    return await()
        .atMost(Child.PATIENCE)
        .until(() -> post(path), answer -> !answer.equals(nothing));
  }

  @Override
  public void close() {
    if (child != null) {
      child.close();
    }
  }
}
