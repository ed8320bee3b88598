package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityRuntimeException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that say how a client opens its socket: its stores, its checks and its attempts. */
@Tag("slow")
class ClientSocketOptionsTest {
  private static final String PASSWORD = "store-secret";

  @TempDir static Path keys;

  /** It wants a client certificate, and its own names localhost but not 127.0.0.1. */
  private static BrokerListener server;

  /** A port of ours that hangs up on every caller, and notes the ports that they came from. */
  private static final class HangUp implements AutoCloseable {
    final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    final List<Integer> callers = new CopyOnWriteArrayList<>();

    HangUp() throws IOException {
      new Thread(this::serve).start();
    }

    private void serve() {
      while (true) {
        try (Socket caller = socket.accept()) {
          callers.add(caller.getPort());
        } catch (IOException closed) {
          return;
        }
      }
    }

    String address() {
      return "127.0.0.1:" + socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }

  @BeforeAll
  static void startServer() throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=shop",
                "-ext",
                "SAN=dns:localhost",
                "-keystore",
                store().toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    server =
        BrokerListener.start(
            "vm://sockets?persistent=false&port=0&clientCertificates=required&" + stores(store()));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private static Path store() {
    return keys.resolve("shop.p12");
  }

  private static String stores(Object place) {
    return "keyStore=%s&keyStorePassword=%s&trustStore=%s&trustStorePassword=%s"
        .formatted(place, PASSWORD, place, PASSWORD);
  }

  private static String exchange(String url) {
    try (var factory = new SpillwayConnectionFactory(url);
        JMSContext jms = factory.createContext()) {
      jms.createProducer().send(jms.createQueue("q"), "hello");
      return jms.createConsumer(jms.createQueue("q")).receiveBody(String.class, 30_000);
    }
  }

  @Test
  void oneMemberThatSkipsTheHostNameCheckLeavesItOnForTheOthers() throws IOException {
    try (var down = new HangUp()) {
      String list =
          "failover:(ssl://" + down.address() + "%s,ssl://127.0.0.1:" + server.port() + "%s)?";
      String off = "?verifyHostName=false";

      assertThatThrownBy(() -> exchange(list.formatted(off, "") + stores(store())))
          .isInstanceOf(JMSSecurityRuntimeException.class);
      assertThat(exchange(list.formatted("", off) + stores(store()))).isEqualTo("hello");
    }
  }

  @Test
  void eachMemberHasItsOwnStores() {
    String url = "failover:(ssl://localhost:%1$d?%2$s,ssl://localhost:%1$d?%3$s)";

    assertThat(exchange(url.formatted(server.port(), stores(store()), stores("absent.p12"))))
        .isEqualTo("hello");
  }

  @ParameterizedTest
  @ValueSource(strings = {"javax.net.ssl.", "org.apache.activemq.ssl."})
  void systemPropertiesNameTheStores(String prefix) {
    List<String> names = List.of(prefix + "keyStore", prefix + "trustStore");
    try {
      for (String name : names) {
        System.setProperty(name, store().toString());
        System.setProperty(name + "Password", PASSWORD);
      }

      assertThat(exchange("ssl://localhost:" + server.port())).isEqualTo("hello");
    } finally {
      for (String name : names) {
        System.clearProperty(name);
        System.clearProperty(name + "Password");
      }
    }
  }

  @Test
  void aStoreMayBeAFileUrlOrOnTheClassPath() throws IOException {
    String url = "ssl://localhost:" + server.port() + "?";
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {keys.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);

      assertThat(exchange(url + stores("shop.p12"))).isEqualTo("hello");
      assertThat(exchange(url + stores(store().toUri()))).isEqualTo("hello");
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "failover:(tcp://%s)?startupMaxReconnectAttempts=3, 3",
    "failover:(tcp://%s)?startupMaxReconnectAttempts=0, 1",
    "failover:(tcp://%s)?startupMaxReconnectAttempts=-1&maxReconnectAttempts=2, 2",
    "tcp://%s?initialConnectAttempts=4&retryInterval=1, 4",
    "tcp://%s, 1"
  })
  void aNewConnectionMakesAsManyAttemptsAsWereAskedFor(String url, int attempts)
      throws IOException {
    try (var down = new HangUp()) {
      assertThatThrownBy(() -> exchange(url.formatted(down.address())))
          .isInstanceOf(JMSRuntimeException.class);

      assertThat(down.callers).hasSize(attempts);
    }
  }

  @Test
  void aConnectionThatMayTakeSeveralAttemptsWorks() {
    assertThat(
            exchange(
                "ssl://localhost:"
                    + server.port()
                    + "?initialConnectAttempts=3&"
                    + stores(store())))
        .isEqualTo("hello");
  }

  @Test
  void aClientConnectsFromTheLocalAddressThatItIsGiven() throws IOException {
    try (var down = new HangUp()) {
      String taken = "?localAddress=127.0.0.1&localPort=" + down.socket.getLocalPort();

      assertThatThrownBy(() -> exchange("tcp://" + down.address() + taken))
          .hasRootCauseInstanceOf(BindException.class);
      assertThat(down.callers).isEmpty();
    }
  }
}
