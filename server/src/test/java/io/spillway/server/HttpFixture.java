package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerUrl;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** A broker that also serves HTTP, and short ways to ask it. */
abstract class HttpFixture extends RemoteFixture {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient PLAIN =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Builds that run side by side start at different ports. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 100) * 100);

  int httpPort;
  HttpClient client = PLAIN;
  String origin;

  /** {@code USER:PASSWORD} for the requests that follow; empty for none. */
  String login = "";

  record Answer(HttpResponse<String> response) {
    JsonNode json() throws IOException {
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
      return JSON.readTree(response.body());
    }

    void isRefused(int status, String... reason) throws IOException {
      assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
      assertThat(JSON.readTree(response.body()).get("error").asText()).contains(reason);
    }

    String header(String name) {
      return response.headers().firstValue(name).orElse("");
    }
  }

  /**
   * Ports come from below the system's own range, so that none is given to another socket first.
   */
  static int freePort() throws IOException {
    while (true) {
      try (var socket =
          new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next one may be free.
      }
    }
  }

  final void serve(String settings) throws IOException {
    httpPort = freePort();
    origin = "http://127.0.0.1:" + httpPort;
    // On a slow machine, an idle connection could be closed just as the client uses it again.
    String patience = settings.contains("loginTimeout") ? "" : "&loginTimeout=5m";
    start("httpPort=" + httpPort + patience + "&" + settings);
  }

  /** Puts other users and rights in force, as a reload of the server's file does. */
  final void reloadAccounts(String settings) {
    var next = BrokerUrl.parse("vm://any?" + settings).settings().broker(brokerName);
    EmbeddedConnector.withRunning(brokerName, broker -> broker.accounts().reload(next));
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  final Answer get(String path) throws IOException, InterruptedException {
    return ask("GET", path, "");
  }

  final Answer post(String path, Map<String, ?> body) throws IOException, InterruptedException {
    return ask("POST", path, JSON.writeValueAsString(body), "Content-Type", "application/json");
  }

  /** Headers are names and values by turns. */
  final Answer ask(String method, String path, String body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(origin + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    if (!login.isEmpty()) {
      request.header(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    return new Answer(client.send(request.build(), HttpResponse.BodyHandlers.ofString()));
  }

  final Socket socket() throws IOException {
    var socket = closeLater(new Socket(InetAddress.getLoopbackAddress(), httpPort));
    socket.setSoTimeout((int) PATIENCE_MILLIS);
    return socket;
  }

  /** Sends what no HTTP library would, and returns all that comes back. */
  final String raw(String request) throws IOException {
    Socket socket = socket();
    socket.getOutputStream().write(request.replace("\n", "\r\n").getBytes(UTF_8));
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  final long depth(String queue) throws IOException, InterruptedException {
    return get("/api/queue?name=" + encode(queue)).json().get("depth").asLong();
  }

  final List<String> bodies(String query) throws IOException, InterruptedException {
    return get("/api/queue/messages?" + query).json().findValuesAsText("body");
  }

  /** Sends messages and fails each once, which with {@code maxDeliveries=1} is the end of them. */
  final void deadLetters(String queue, String... texts) throws JMSException {
    try (Session session = session(Session.SESSION_TRANSACTED)) {
      send(session, queue, texts);
      session.commit();
      MessageConsumer consumer = consumer(session, queue);
      for (String text : texts) {
        assertThat(take(consumer)).isEqualTo(text);
      }
      session.rollback();
    }
  }

  /** Leaves a prepared XA branch that sends one message. */
  final void prepare(int number, String queue) throws JMSException, XAException {
    try (var factory = new SpillwayConnectionFactory(listener.url());
        XAConnection connection = factory.createXAConnection()) {
      XASession session = connection.createXASession();
      session.getXAResource().start(xid(number), XAResource.TMNOFLAGS);
      send(session, queue, "branch " + number);
      session.getXAResource().end(xid(number), XAResource.TMSUCCESS);
      session.getXAResource().prepare(xid(number));
    }
  }
}
