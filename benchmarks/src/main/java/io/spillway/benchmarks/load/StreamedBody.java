package io.spillway.benchmarks.load;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.spillway.benchmarks.provider.Provider;
import jakarta.jms.BytesMessage;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** Stores one streamed body, and reads it back. The bare disk writes a new file and syncs it. */
public record StreamedBody(int megabytes) implements Load {
  private static final int WARM_UP_MEGABYTES = 256;

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    if (target.provider() == Provider.DISK) {
      return writeFile(target);
    }
    Clients clients = target.open();
    Session session = clients.session(true);
    clients.start();
    pass(session, WARM_UP_MEGABYTES);
    return pass(session, megabytes);
  }

  private static Map<Measure, Double> pass(Session session, int megabytes) throws Exception {
    long length = (long) megabytes << 20;
    MessageProducer producer = session.createProducer(session.createQueue("stream"));
    BytesMessage message = session.createBytesMessage();
    message.setObjectProperty("JMS_AMQ_InputStream", new RandomInput(length));
    Stopwatch storing = Stopwatch.start();
    producer.send(message);
    session.commit();
    double storeRate = storing.perSecond(megabytes);

    var received = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
    var sent = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
    new RandomInput(length).transferTo(sent);
    Stopwatch reading = Stopwatch.start();
    try (MessageConsumer consumer = session.createConsumer(session.createQueue("stream"))) {
      consumer.receive().setObjectProperty("JMS_AMQ_SaveStream", received);
      double readRate = reading.perSecond(megabytes);
      session.commit();
      if (received.getChecksum().getValue() != sent.getChecksum().getValue()) {
        throw new IllegalStateException("The streamed body has changed.");
      }
      return Map.of(Measure.STORE_RATE, storeRate, Measure.READ_RATE, readRate);
    }
  }

  private Map<Measure, Double> writeFile(Target target) throws IOException {
    ByteBuffer megabyte =
        ByteBuffer.allocateDirect(1 << 20).put(new RandomInput(1 << 20).readAllBytes());
    Stopwatch storing = Stopwatch.start();
    try (var file = FileChannel.open(target.data().toPath().resolve("body"), CREATE_NEW, WRITE)) {
      for (int written = 0; written < megabytes; written++) {
        BareDisk.write(file, megabyte);
      }
      file.force(false);
      return Map.of(Measure.STORE_RATE, storing.perSecond(megabytes));
    }
  }
}
