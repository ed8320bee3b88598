package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One program that streams bodies, run on Artemis and on Spillway. */
@Tag("slow")
class StreamComparisonTest {
  private static final byte[] BODY = new byte[3_000_001];

  static {
    new Random(1).nextBytes(BODY);
  }

  @TempDir Path directory;

  private interface Call {
    void make() throws JMSException;
  }

  @Test
  void theStreamPropertiesDoTheSame() throws Exception {
    List<String> onArtemis;
    try (Peer artemis = Peer.start(Peer.Kind.ARTEMIS, directory.resolve("artemis"));
        Connection connection = artemis.connect("")) {
      onArtemis = observe(connection);
    }
    try (var listener =
            BrokerListener.start("vm://streams?port=0&dataDir=" + directory.resolve("spillway"));
        var factory = new SpillwayConnectionFactory(listener.url());
        Connection connection = factory.createConnection()) {
      connection.start();
      assertThat(observe(connection))
          .isEqualTo(onArtemis)
          .noneMatch(line -> line.endsWith("false"));
    }
  }

  private static List<String> observe(Connection connection) throws Exception {
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(session.createQueue("streams"));
    MessageConsumer consumer = session.createConsumer(session.createQueue("streams"));
    List<String> seen = new ArrayList<>();
    for (String property : List.of("JMS_AMQ_SaveStream", "JMS_AMQ_OutputStream")) {
      seen.add("input closed: " + send(session, producer));
      var closed = new CompletableFuture<byte[]>();
      var out =
          new ByteArrayOutputStream() {
            @Override
            public void close() {
              closed.complete(toByteArray());
            }
          };
      consumer.receive(60_000).setObjectProperty(property, out);
      seen.add(
          property + " whole and closed: " + Arrays.equals(closed.get(1, TimeUnit.MINUTES), BODY));
    }

    send(session, producer);
    var received = (BytesMessage) consumer.receive(60_000);
    var pieces = new ByteArrayOutputStream();
    byte[] piece = new byte[100_003];
    for (int count = received.readBytes(piece); count > 0; count = received.readBytes(piece)) {
      pieces.write(piece, 0, count);
    }
    seen.add("readBytes whole: " + Arrays.equals(pieces.toByteArray(), BODY));
    seen.add("length: " + received.getBodyLength());
    seen.add("no property stored: " + !received.propertyExists("JMS_AMQ_InputStream"));

    InputStream empty = InputStream.nullInputStream();
    seen.add(outcomeOf(() -> received.setObjectProperty("JMS_AMQ_InputStream", empty)));
    seen.add(
        outcomeOf(
            () -> session.createTextMessage().setObjectProperty("JMS_AMQ_InputStream", empty)));
    seen.add(
        outcomeOf(
            () ->
                session
                    .createBytesMessage()
                    .setObjectProperty("JMS_AMQ_SaveStream", new ByteArrayOutputStream())));
    Message failing = session.createBytesMessage();
    empty.close();
    failing.setObjectProperty("JMS_AMQ_InputStream", empty);
    seen.add(outcomeOf(() -> producer.send(failing)));
    return seen;
  }

  /** Tells whether the send has closed its stream. */
  private static boolean send(Session session, MessageProducer producer) throws JMSException {
    var closed = new CompletableFuture<Void>();
    Message message = session.createBytesMessage();
    message.setObjectProperty(
        "JMS_AMQ_InputStream",
        new ByteArrayInputStream(BODY) {
          @Override
          public void close() throws IOException {
            closed.complete(null);
          }
        });
    producer.send(message);
    return closed.isDone();
  }

  private static String outcomeOf(Call call) {
    try {
      call.make();
      return "accepted";
    } catch (JMSException | RuntimeException e) {
      return e.getClass().getName();
    }
  }
}
