package io.spillway.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.demo.LoopbackCluster;
import io.spillway.wire.Protocol;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Several ports, and how each tells its clients' protocols apart. */
class PortsTest extends RemoteFixture {
  private static final String OPENWIRE = "\0\0\1\120\1ActiveMQ\0\0\0\14";

  private static void say(int port, String firstBytes) throws IOException {
    try (var client = new RawClient(port)) {
      client.write(firstBytes.getBytes(ISO_8859_1));
      client.awaitEnd();
    }
  }

  @Test
  void eachProtocolThatIsNotSpokenIsNamedOnceHoweverOftenItComes() throws IOException {
    start("protocols=spillway");
    Map<String, String> beginnings =
        Map.of(
            OPENWIRE,
            "OpenWire, which is not among this port's protocols",
            "ARTEMIS\0\0\0\25",
            "Artemis's Core protocol",
            "AMQP\3\1\0\0",
            "speak AMQP",
            "CONNECT\r\nlogin:a\r\npasscode:hush\r\n\r\n\0",
            "speak STOMP",
            "\20\14\0\4MQTT\4\2\0\74\0\0",
            "speak MQTT",
            "CONNECT example:80 HTTP/1.1\r\n",
            "speak HTTP",
            "\26\3\1\2\0\1",
            "a TLS handshake",
            "?",
            "no known protocol");
    for (int round = 0; round < 3; round++) {
      for (String beginning : beginnings.keySet()) {
        say(listener.port(), beginning);
      }
    }
    beginnings.values().forEach(named -> assertThat(log()).containsOnlyOnce(named));
    assertThat(log()).doesNotContain("hush").hasLineCount(beginnings.size());
  }

  @Test
  void aGreetingMayArriveOneByteAtATime() throws Exception {
    start("");
    RawClient client = closeLater(new RawClient(listener.port()));
    client.socket.setTcpNoDelay(true);
    for (byte each : Protocol.greeting()) {
      client.write(new byte[] {each});
      Thread.sleep(5);
    }
    assertThat(client.socket.getInputStream().readNBytes(8)).isEqualTo(Protocol.greeting());
    client.call(RawClient.login());
  }

  @Test
  void aClientThatSendsNothingIsClosedInTime() throws IOException {
    start("loginTimeout=100ms");
    say(listener.port(), "");
    assertThat(log()).contains("it sent nothing, and did not log in within loginTimeout=100ms");
  }

  @Test
  void allPortsShareTheBrokerItsUsersAndItsLimits() throws JMSException {
    start("listener.second.port=0&users.ann=pw&maxConnections=2");
    String login = "?user=ann&password=pw";
    send(connect(listener.url() + login).createSession(), "q", "across");
    String second = listener.url("second");
    assertThat(take(consumer(connect(second + login).createSession(), "q"))).isEqualTo("across");
    assertThatThrownBy(() -> connect(second + login))
        .isInstanceOf(ResourceAllocationException.class);
    assertThatThrownBy(() -> listener.url("third")).hasMessage("There is no listener 'third'.");
  }

  @Test
  void aFurtherPortHasTheMainOnesProtocolsUnlessItHasItsOwn() throws JMSException {
    start(
        "protocols=OpenWire&listener.a.port=0&listener.b.port=0&listener.b.protocols=all&users.u=p");
    for (String url : new String[] {listener.url(), listener.url("a")}) {
      assertThatThrownBy(() -> connect(url)).hasMessageContaining("no Spillway broker answers");
    }
    assertThatThrownBy(() -> connect(listener.url("b"))).isInstanceOf(JMSSecurityException.class);
    assertThat(log()).contains("Spillway's own protocol, which is not among this port's");
  }

  @Test
  void ifOnePortCannotBeHadNoneIsKept() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int free = LoopbackCluster.freePort();
    try (var taken = new ServerSocket(0, 1, loopback)) {
      String ports = "listener.a.port=" + free + "&listener.b.port=" + taken.getLocalPort();
      assertThatThrownBy(() -> start(ports)).hasMessageContaining("another listener.b.port");
    }
    start("listener.a.port=" + free);
    assertThat(URI.create(listener.url("a")).getPort()).isEqualTo(free);
  }

  /** Only a plan is made, so no port is opened even if a check should fail. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "listener.a.port=1&listener.a.host=0.0.0.0 | reach 0.0.0.0 (listener.a.host) could use",
        "listener.a.host=localhost | Add 'listener.a.port', or correct the name",
        "listener.a.b.port=1 | A listener's name is 1 to 64 letters",
        "listener.port=1 | The nearest known one is 'listener.NAME.port'",
        "listener.a.maxConnections=1 | Unknown setting 'listener.a.maxConnections'",
        "listener.a.port=61616 | 'port' and 'listener.a.port' are both 61616",
        "protocols=mqtt | Setting 'protocols' cannot be 'mqtt': expected spillway",
        "protocols= | Setting 'protocols' cannot be ''",
        "listener.a.port=1&listener.a.clientCertificates=required | needs a listener.a.keyStore",
        "listener.a.port=1&listener.a.keyStore=missing | The listener.a.keyStore '"
      })
  void aMistakeIsNamed(String query, String error) {
    assertThatThrownBy(
            () -> {
              Settings settings = BrokerUrl.parse("vm://plan?" + query).settings();
              ListenerPlan.of(ListenerSettings.of(settings), settings.broker("plan"));
            })
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(error);
  }

  @Test
  void aClientsUrlMayHaveArtemissOptionOfTheSameName() throws JMSException {
    start("");
    connect(listener.url() + "?protocols=CORE").createSession();
    assertThat(log()).isEmpty();
  }
}
