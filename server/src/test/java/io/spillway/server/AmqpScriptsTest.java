package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Proton's Python client and rhea, each in a process of its own. */
@Tag("slow")
class AmqpScriptsTest extends AmqpFixture {
  private static final Path EXAMPLE = Path.of("../examples/amqp");
  private static final Path SCRIPTS = Path.of("src/test/resources/io/spillway/server/amqp");

  private Script run(Path file) throws IOException {
    return closeLater(Script.start(directory, EXAMPLE, file, "127.0.0.1:" + listener.port()));
  }

  @Test
  void theGuidesOrderIsAnsweredByItsWorker() throws Exception {
    start("");
    run(EXAMPLE.resolve("worker.py"));
    String printed = run(EXAMPLE.resolve("order.js")).result();

    assertThat(printed).isEqualTo("The order is on disk.\norder-1: tea costs 750 cents.\n");
    assertThat(Files.readString(Path.of("../docs/guides/amqp.md"))).contains(printed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exchanges.py", "exchanges.cjs"})
  void eachFeatureWorksAndAJavaServiceAnswersARequest(String script) throws Exception {
    start("users.ann=secret of ann&rights.ann.send=>, $temp&rights.ann.consume=>");
    Session service = connect(listener.url() + "?user=ann&password=secret of ann").createSession();
    consumer(service, "upper").setMessageListener(request -> answer(service, request));

    assertThat(run(SCRIPTS.resolve(script)).result()).endsWith("done\n");
  }

  private static void answer(Session session, Message request) {
    try {
      Message reply =
          session.createTextMessage(request.getBody(String.class).toUpperCase(Locale.ROOT));
      reply.setJMSCorrelationID(request.getJMSCorrelationID());
      session.createProducer(request.getJMSReplyTo()).send(reply);
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }
}
