package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.TlsSettings;
import io.spillway.wire.Tls;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TlsTest extends HttpFixture {
  private static final String PASSWORD = "store-secret";

  @TempDir static Path keys;

  @BeforeAll
  static void makeCertificates() throws Exception {
    List<Process> running = new ArrayList<>();
    for (String name : List.of("broker", "ann", "stranger")) {
      running.add(
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-alias",
                  name,
                  "-dname",
                  "CN=" + name + ",O=Test",
                  "-ext",
                  "SAN=dns:localhost",
                  "-keystore",
                  keys.resolve(name).toString(),
                  "-storepass",
                  PASSWORD)
              .start());
    }
    for (Process keytool : running) {
      assertThat(keytool.waitFor()).isZero();
    }
  }

  private static String key(String name) {
    return "&keyStore=" + keys.resolve(name) + "&keyStorePassword=" + PASSWORD;
  }

  private static String trust(String name) {
    return "&trustStore=" + keys.resolve(name) + "&trustStorePassword=" + PASSWORD;
  }

  private Session secure(String host, String settings) throws JMSException {
    return connect("ssl://" + host + ":" + listener.port() + "?" + settings).createSession();
  }

  @Test
  void messagesOfEverySizePassOverTls() throws JMSException {
    start(key("broker"));
    Session session = secure("localhost", trust("broker"));
    String large = "é".repeat(1_000_000);
    send(session, "q", "small", large);

    assertThat(drain(consumer(session, "q")).equals(List.of("small", large))).isTrue();
    assertThat(listener.url()).startsWith("ssl://");
  }

  @Test
  void aSecureWebSocketLogsInToStompByItsCertificate() throws Exception {
    start(key("broker") + trust("ann") + "&clientCertificates=required&rights.ann.send=q");
    char[] password = PASSWORD.toCharArray();
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(KeyStore.getInstance(keys.resolve("ann").toFile(), password), password);
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(KeyStore.getInstance(keys.resolve("broker").toFile(), password));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    var heard = new StringBuffer();
    var inbox =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            heard.append(text);
            return WebSocket.Listener.super.onText(socket, text, last);
          }
        };
    WebSocket socket =
        HttpClient.newBuilder()
            .sslContext(context)
            .build()
            .newWebSocketBuilder()
            .buildAsync(URI.create("wss://localhost:" + listener.port()), inbox)
            .join();
    closeLater(socket::abort);
    socket
        .sendText(
            "CONNECT\n\n\0SEND\ndestination:q\nreceipt:1\n\n\0SEND\ndestination:other\n\n\0", true)
        .join();
    eventually()
        .untilAsserted(
            () ->
                assertThat(heard)
                    .containsSubsequence("CONNECTED", "RECEIPT", "'ann' lacks the right"));
  }

  @Test
  void theCertificateMustBeTrustedAndNameTheHost() throws JMSException {
    start(key("broker"));

    assertThatThrownBy(() -> secure("localhost", trust("stranger")))
        .isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> secure("127.0.0.1", trust("broker")))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("127.0.0.1");
    assertThat(secure("127.0.0.1", trust("broker") + "&verifyHostName=false").getTransacted())
        .isFalse();
  }

  @Test
  void aClientCertificateNamesTheUser() throws JMSException {
    start(key("broker") + trust("ann") + "&clientCertificates=required&rights.ann.send=orders");
    Session ann = secure("localhost", trust("broker") + key("ann"));
    send(ann, "orders", "allowed");

    assertThatThrownBy(() -> send(ann, "other", "x")).hasMessageContaining("User 'ann' lacks");
    assertThatThrownBy(() -> secure("localhost", trust("broker"))).isInstanceOf(JMSException.class);
    assertThatThrownBy(() -> secure("localhost", trust("broker") + key("stranger")))
        .isInstanceOf(JMSException.class);
  }

  @Test
  void aClientCertificateNamesTheUserOverOpenWireToo() throws Exception {
    start(key("broker") + trust("ann") + "&clientCertificates=required&rights.ann.send=orders");
    var factory = new ActiveMQSslConnectionFactory("ssl://localhost:" + listener.port());
    factory.setKeyStore(keys.resolve("ann").toString());
    factory.setKeyStorePassword(PASSWORD);
    factory.setTrustStore(keys.resolve("broker").toString());
    factory.setTrustStorePassword(PASSWORD);
    Connection connection = closeLater(factory.createConnection());
    Session ann = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    send(ann, "orders", "allowed");

    assertThatThrownBy(() -> send(ann, "other", "x")).hasMessageContaining("User 'ann' lacks");
  }

  @Test
  void aClientCertificateNamesTheUserOfSaslExternal() throws Exception {
    start(key("broker") + trust("ann") + "&clientCertificates=required&rights.ann.send=orders");
    String stores =
        (key("ann") + trust("broker"))
            .replace("Store=", "StoreLocation=")
            .replace("&", "&transport.");
    String url = "amqps://localhost:" + listener.port() + "?amqp.saslMechanisms=EXTERNAL" + stores;
    Session ann = closeLater(new JmsConnectionFactory(url).createConnection()).createSession();
    send(ann, "orders", "allowed");

    assertThatThrownBy(() -> send(ann, "other", "x")).hasMessageContaining("User 'ann' lacks");
  }

  @Test
  void aFurtherPortHasTlsOfItsOwn() throws JMSException {
    String tls = key("broker") + trust("ann") + "&clientCertificates=required&port=0";
    start("users.bob=pw&rights.ann.send=orders" + tls.replace("&", "&listener.secure."));
    String url = listener.url("secure").replace("127.0.0.1", "localhost") + "?" + trust("broker");
    send(connect(url + key("ann")).createSession(), "orders", "allowed");

    assertThat(url).startsWith("ssl://");
    assertThatThrownBy(() -> connect(url)).isInstanceOf(JMSException.class);
    assertThat(listener.url()).startsWith("tcp://");
    connect(listener.url() + "?user=bob&password=pw");
  }

  @Test
  void withOptionalCertificatesAPasswordServesToo() throws JMSException {
    start(key("broker") + trust("ann") + "&clientCertificates=optional&users.bob=pw");
    secure("localhost", trust("broker") + key("ann"));
    secure("localhost", trust("broker") + "&user=bob&password=pw");
    assertThatThrownBy(() -> secure("localhost", trust("broker")))
        .isInstanceOf(JMSSecurityException.class);
  }

  private void browseWith(String settings) {
    origin = "https://localhost:" + httpPort;
    TlsSettings tls =
        ListenerSettings.of(BrokerUrl.parse("vm://any?" + settings).settings()).main().tls();
    client = HttpClient.newBuilder().sslContext(Tls.context(tls)).build();
  }

  @Test
  void httpHasTheSameKeysAndCertificates() throws Exception {
    serve(key("broker") + trust("ann") + "&clientCertificates=required&rights.ann.manage=orders");
    assertThatThrownBy(() -> get("/health")).as("with no TLS").isInstanceOf(IOException.class);
    browseWith(trust("broker"));
    for (String probe : List.of("/health", "/health/live", "/health/ready")) {
      assertThat(get(probe).json().get("status").asText()).isEqualTo("UP");
    }
    for (String path : List.of("/", "/metrics", "/api/queues")) {
      get(path).isRefused(403, "needs a client certificate");
    }
    browseWith(trust("broker") + key("ann"));
    assertThat(get("/api/queues").json().get("total").asInt()).isZero();
    get("/api/overview").isRefused(403, "User 'ann' lacks");
  }

  @Test
  void aPlainClientIsToldToUseTlsAndItsPasswordIsNotLogged() {
    start(key("broker"));
    assertThatThrownBy(
            () -> connect("tcp://127.0.0.1:" + listener.port() + "?user=a&password=hush"))
        .hasMessageContaining("ssl://");
    eventually().until(() -> log().contains("needs ssl://"));
    assertThat(log()).doesNotContain("hush", HexFormat.of().formatHex("hush".getBytes(UTF_8)));
  }

  @Test
  void aStoreThatCannotBeUsedIsNamedWithoutItsPassword() {
    assertThatThrownBy(() -> start(key("broker") + "-wrong"))
        .hasMessageContainingAll("keyStore", "broker")
        .hasMessageNotContaining(PASSWORD);
    assertThatThrownBy(() -> start(key("missing"))).hasMessageContainingAll("keyStore", "missing");
    assertThat(directory.resolve("data")).doesNotExist();
  }
}
