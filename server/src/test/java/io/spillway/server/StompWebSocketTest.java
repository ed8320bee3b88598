package io.spillway.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** STOMP over the JDK's WebSocket, and handshakes that must be refused. */
@Tag("slow")
class StompWebSocketTest extends StompFixture {
  /** Keeps what arrives, with one character for each byte of a binary message. */
  private static final class Inbox implements WebSocket.Listener {
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final StringBuilder message = new StringBuilder();

    @Override
    public void onOpen(WebSocket socket) {
      socket.request(Long.MAX_VALUE);
    }

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      return gather("text ", part, last);
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
      return gather("binary ", ISO_8859_1.decode(part), last);
    }

    @Override
    public CompletionStage<?> onPong(WebSocket socket, ByteBuffer payload) {
      return gather("pong ", ISO_8859_1.decode(payload), true);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
      return gather("close ", Integer.toString(status), true);
    }

    private CompletionStage<?> gather(String kind, CharSequence part, boolean last) {
      message.append(part);
      if (last) {
        events.add(kind + message);
        message.setLength(0);
      }
      return null;
    }

    String next() throws InterruptedException {
      return events.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  @Test
  void framesMayBeSplitOrJoinedAndEachComesBackAsOneMessage() throws Exception {
    start("");
    var inbox = new Inbox();
    WebSocket socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .subprotocols("v10.stomp", "v12.stomp")
            .buildAsync(URI.create("ws://127.0.0.1:" + listener.port() + "/any/path"), inbox)
            .join();
    closeLater(socket::abort);
    assertThat(socket.getSubprotocol()).isEqualTo("v12.stomp");
    socket.sendText("CONN", false).join();
    socket.sendPing(ISO_8859_1.encode("hello")).join();
    assertThat(inbox.next()).isEqualTo("pong hello");
    socket
        .sendText("ECT\naccept-version:1.2\n\n\0SUBSCRIBE\nid:s\ndestination:q\n\n\0SEND\n", true)
        .join();
    assertThat(inbox.next()).startsWith("text CONNECTED\n").endsWith("\n\n\0");
    for (String text : List.of("😀", "é".repeat(100), "😀".repeat(200_000))) {
      socket.sendText("destination:q\n\n" + text + "\0SEND\n", true).join();
      String message = inbox.next();
      assertThat(message.startsWith("text MESSAGE\n") && message.endsWith("\n\n" + text + "\0"))
          .isTrue();
    }
    socket
        .sendBinary(ISO_8859_1.encode("destination:q\ncontent-length:3\n\n\377\0\1\0"), true)
        .join();
    assertThat(inbox.next())
        .startsWith("binary MESSAGE\n")
        .endsWith("content-length:3\n\n\377\0\1\0");
    socket.sendText("DISCONNECT\nreceipt:bye\n\n\0", true).join();
    assertThat(inbox.next()).isEqualTo("text RECEIPT\nreceipt-id:bye\n\n\0");
    assertThat(inbox.next()).isEqualTo("close 1000");
    assertThat(log()).isEmpty();
  }

  private String statusFor(String... headers) throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), listener.port())) {
      String request = "GET / HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readNBytes(12), ISO_8859_1).substring(9);
    }
  }

  private String statusOfUpgrade(String host, String more) throws IOException {
    return statusFor(
        "Host: " + host,
        "Upgrade: websocket",
        "Connection: Upgrade",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
        more);
  }

  @Test
  void aPageMustBeListedOrBeThisServersOwn() throws Exception {
    start(
        "webSocketOrigins=HTTPS://Shop.example:443/, http://localhost:3000&httpHostNames=broker.example");
    for (String origin :
        List.of("https://shop.example", "http://localhost:3000", "http://127.0.0.1:1")) {
      assertThat(statusOfUpgrade("127.0.0.1:1", "Origin: " + origin)).as(origin).isEqualTo("101");
    }
    for (String origin :
        List.of(
            "http://shop.example",
            "https://shop.example.other.example",
            "http://127.0.0.1:2",
            "null")) {
      assertThat(statusOfUpgrade("127.0.0.1:1", "Origin: " + origin)).as(origin).isEqualTo("403");
    }
    assertThat(statusOfUpgrade("broker.example", "Origin: https://broker.example"))
        .isEqualTo("101");
    assertThat(statusOfUpgrade("rebound.example:1", "Origin: http://rebound.example:1"))
        .isEqualTo("403");
    eventually()
        .untilAsserted(() -> assertThat(log()).containsOnlyOnce("not among webSocketOrigins"));
  }

  @Test
  void otherRequestsGetAnHttpError() throws Exception {
    start("");
    assertThat(statusFor("Host: localhost")).isEqualTo("426");
    assertThat(statusOfUpgrade("localhost", "Sec-WebSocket-Protocol: mqtt")).isEqualTo("400");
    assertThat(statusOfUpgrade("localhost", "Content-Length: 5")).isEqualTo("400");
    assertThat(statusOfUpgrade("localhost", "Cookie: " + "c".repeat(16 << 10))).isEqualTo("400");
    assertThat(log()).contains("The console and the HTTP API are on httpPort");
  }
}
