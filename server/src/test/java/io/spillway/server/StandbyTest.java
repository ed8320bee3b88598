package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.Settings;
import io.spillway.server.runtime.Server;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class StandbyTest extends HttpFixture {
  private final List<String> announced = new CopyOnWriteArrayList<>();
  private Server standby;

  private Future<?> standBy(int port, int forHttp) {
    Settings settings =
        Settings.none()
            .with("dataDir", directory.resolve("data").toString())
            .with("port", String.valueOf(port))
            .with("httpPort", String.valueOf(forHttp));
    standby = closeLater(Server.prepare(brokerName + "-standby", settings, true));
    origin = "http://127.0.0.1:" + forHttp;
    Future<?> running =
        inAnotherThread(
            () -> {
              standby.run(announced::add);
              return null;
            });
    eventually().until(() -> !announced.isEmpty());
    return running;
  }

  @Test
  void itIsLiveAndReadyButServesNobodyUntilItTakesOver() throws Exception {
    start("");
    send(session(), "q", "kept");
    Future<?> running = standBy(0, freePort());
    String url = standby.endpoint().toString();

    assertThat(get("/health/live").json().get("role").asText()).isEqualTo("STANDBY");
    assertThat(get("/health/ready").json().get("status").asText()).isEqualTo("UP");
    assertThat(get("/health").response().statusCode()).isEqualTo(503);
    get("/api/queues").isRefused(503, "is a standby");
    assertThatThrownBy(() -> connect(url)).hasMessageContaining("is a standby");

    listener.close();
    running.get();

    assertThat(get("/health").response().body()).isEqualTo("{\"status\":\"UP\"}");
    assertThat(drain(consumer(connect(url).createSession(), "q"))).containsExactly("kept");
  }

  @Test
  void itMayHaveTheSamePortsAsTheServerThatItWaitsFor() throws Exception {
    serve("");
    int port = listener.port();
    Future<?> running = standBy(port, httpPort);

    listener.close();
    running.get();

    assertThat(announced).endsWith("Spillway is ready at tcp://127.0.0.1:" + port);
    assertThat(get("/health").json().get("status").asText()).isEqualTo("UP");
  }

  @Test
  void itCanBeStoppedWhileItWaits() throws Exception {
    start("");
    Future<?> running = standBy(0, freePort());

    standby.close();

    running.get();
    assertThat(announced).containsExactly("Standing by until the data directory is free");
  }

  @Test
  void aProbeMayCallTheServerByAnyName() throws Exception {
    serve("");

    assertThat(raw("GET /health/ready HTTP/1.0\nHost: pod-0.spillway\n\n")).contains(" 200 ");
    assertThat(raw("GET /api/queues HTTP/1.0\nHost: pod-0.spillway\n\n")).contains(" 403 ");
  }
}
