package io.spillway.examples.tomcat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deploys the built archive, whose own class loader holds Spillway, in a real Tomcat. */
@Tag("slow")
class TomcatTest {
  private final Logger log = Logger.getLogger("org.apache");
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final Tomcat tomcat = new Tomcat();
  private final HttpClient http = HttpClient.newHttpClient();

  @TempDir Path base;

  @BeforeEach
  void start() throws Exception {
    log.setLevel(Level.WARNING);
    log.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord entry) {
            warnings.add(entry.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    Files.createDirectory(base.resolve("webapps"));
    tomcat.setBaseDir(base.toString());
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.setAddDefaultWebXmlToWebapp(false);
    tomcat.enableNaming();
    tomcat.start();
  }

  @AfterEach
  void stop() throws Exception {
    tomcat.stop();
    tomcat.destroy();
  }

  @Test
  void ordersSurviveARedeploymentWhichLeavesNothingBehind() throws Exception {
    Context first = deploy();
    assertThat(call("POST", "?item=tea").statusCode()).isEqualTo(202);
    assertThat(call("POST", "?item=jam").statusCode()).isEqualTo(202);
    assertThat(call("DELETE", "").body()).isEqualTo("tea");
    assertThat(base.resolve("spillway-data/shop/journal")).isNotEmptyDirectory();
    assertThat(
            first
                .getLoader()
                .getClassLoader()
                .loadClass("io.spillway.jms.SpillwayConnectionFactory")
                .getClassLoader())
        .isNotSameAs(getClass().getClassLoader());

    tomcat.getHost().removeChild(first);
    first = null;
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> ((StandardHost) tomcat.getHost()).findReloadedContextMemoryLeaks().length == 0);
    deploy();

    assertThat(call("DELETE", "").body()).isEqualTo("jam");
    assertThat(call("DELETE", "").statusCode()).isEqualTo(204);
    assertThat(warnings).noneMatch(warning -> warning.contains("spillway"));
  }

  private Context deploy() {
    return tomcat.addWebapp("/shop", Path.of("target/shop.war").toAbsolutePath().toString());
  }

  private HttpResponse<String> call(String method, String query) throws Exception {
    URI uri =
        URI.create(
            "http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/shop/orders" + query);
    return http.send(
        HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.noBody()).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
