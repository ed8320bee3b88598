package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import jakarta.jms.BytesMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The guide's programs: stomp.py in Debian's Python, and stompjs in Chromium. */
@Tag("slow")
class StompExamplesTest extends StompFixture {
  private static final Path EXAMPLES = Path.of("../examples/stomp").toAbsolutePath().normalize();

  private Script python(String program, Object... more) throws IOException {
    Object[] arguments =
        Stream.concat(Stream.of("127.0.0.1", listener.port()), Stream.of(more)).toArray();
    return closeLater(Script.start(directory, EXAMPLES, EXAMPLES.resolve(program), arguments));
  }

  /** Serves the examples' folder, and returns its origin. */
  private String servePages() throws IOException {
    assertThat(EXAMPLES.resolve("node_modules"))
        .as("Run npm ci there, as .ci/run does.")
        .isDirectory();
    HttpServer pages =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    pages.createContext(
        "/",
        exchange -> {
          Path file = EXAMPLES.resolve(exchange.getRequestURI().getPath().substring(1)).normalize();
          boolean found = file.startsWith(EXAMPLES) && Files.isRegularFile(file);
          exchange.sendResponseHeaders(found ? 200 : 404, 0);
          exchange.getResponseBody().write(found ? Files.readAllBytes(file) : new byte[0]);
          exchange.close();
        });
    pages.start();
    closeLater(() -> pages.stop(0));
    return "http://127.0.0.1:" + pages.getAddress().getPort();
  }

  @Test
  void pythonAsksAndAnswersPythonAndJms() throws Exception {
    start("");
    Session jms = session();
    Script asking = python("ask.py", "cocoa");
    try (MessageConsumer requests = consumer(jms, "quotes")) {
      TextMessage request = next(requests);
      jms.createProducer(request.getJMSReplyTo())
          .send(jms.createTextMessage(request.getText() + " is sold out"));
    }
    assertThat(asking.result().strip()).isEqualTo("cocoa is sold out");

    python("quotes.py");
    assertThat(python("ask.py", "tea").result().strip()).isEqualTo("tea costs 3");
    Message request = jms.createTextMessage("coffee");
    request.setJMSReplyTo(jms.createTemporaryQueue());
    request.setJMSCorrelationID("order:7");
    jms.createProducer(jms.createQueue("quotes")).send(request);
    TextMessage reply = next(jms.createConsumer(request.getJMSReplyTo()));
    assertThat(List.of(reply.getText(), reply.getJMSCorrelationID()))
        .containsExactly("coffee costs 4", "order:7");
    eventually().until(() -> queue("quotes").depth() == 0);
  }

  @Test
  void aListedPageAsksPythonAndFollowsATopicAndAForeignOneIsRefused() throws Exception {
    String listed = servePages();
    start("webSocketOrigins=" + listed);
    python("quotes.py");
    Chromium browser = closeLater(new Chromium());
    String page = "/index.html?broker=ws://127.0.0.1:" + listener.port();
    browser.driver.get(listed + page);
    browser.sees("tea costs 3");
    Session jms = session();
    MessageProducer news = jms.createProducer(jms.createTopic("news"));
    news.send(jms.createTextMessage("<b>Thé</b> is back"));
    BytesMessage notText = jms.createBytesMessage();
    notText.writeBytes(new byte[] {'r', 'a', 'w', ' ', -1, 0});
    news.send(notText);
    browser.sees("<b>Thé</b> is back", "raw");

    String foreign = servePages();
    browser.driver.get(foreign + page);
    browser.sees("No connection");
    eventually().until(() -> log().contains("a page from '" + foreign + "'"));
  }
}
