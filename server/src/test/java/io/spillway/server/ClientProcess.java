package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.ServerSession;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAResource;

/** Consumers in a JVM of their own, which has a small heap and can die in mid-message. */
final class ClientProcess {
  static final int HALTED = 42;

  /** How a consumer takes and settles its messages. */
  enum Way {
    AUTO_LISTENER,
    AUTO_RECEIVE,
    DUPS_OK_LISTENER,
    CLIENT,
    TRANSACTED,
    XA,
    SERVER_SESSION
  }

  private ClientProcess() {}

  /** Consumes from queue "q", and halts as soon as it is given a certain text. */
  static void dieOf(String text, Way way, String url, Path scratch) throws Exception {
    run(scratch, HALTED, "die", url, way.name(), text);
  }

  /** Runs {@link #main}, and checks how it exits. */
  static void run(Path scratch, int exitCode, String... arguments) throws Exception {
    run(ClientProcess.class, scratch, exitCode, arguments);
  }

  static void run(Class<?> main, Path scratch, int exitCode, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx48m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile(scratch, "client", ".txt");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as(Files.readString(output)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isEqualTo(exitCode);
    } finally {
      process.destroyForcibly();
    }
  }

  public static void main(String[] arguments) throws Exception {
    Connection connection = new SpillwayConnectionFactory(arguments[1]).createConnection();
    connection.start();
    if (arguments[0].equals("die")) {
      consume(connection, Way.valueOf(arguments[2]), message -> haltOn(arguments[3], message));
    } else {
      fanOut(connection, Integer.parseInt(arguments[2]));
    }
  }

  private static void haltOn(String text, Message message) {
    try {
      if (message.getBody(String.class).equals(text)) {
        Runtime.getRuntime().halt(HALTED);
      }
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void consume(Connection connection, Way way, MessageListener work)
      throws Exception {
    Session session =
        switch (way) {
          case DUPS_OK_LISTENER -> connection.createSession(Session.DUPS_OK_ACKNOWLEDGE);
          case CLIENT -> connection.createSession(Session.CLIENT_ACKNOWLEDGE);
          case TRANSACTED -> connection.createSession(Session.SESSION_TRANSACTED);
          case XA -> ((XAConnection) connection).createXASession();
          default -> connection.createSession();
        };
    Destination queue = session.createQueue("q");
    switch (way) {
      case AUTO_LISTENER, DUPS_OK_LISTENER ->
          session.createConsumer(queue).setMessageListener(work);
      case SERVER_SESSION -> {
        session.setMessageListener(work);
        connection.createConnectionConsumer(queue, null, () -> serving(session), 7);
      }
      default -> receiveAll(session, session.createConsumer(queue), work);
    }
  }

  private static ServerSession serving(Session session) {
    return new ServerSession() {
      @Override
      public Session getSession() {
        return session;
      }

      @Override
      public void start() {
        session.run();
      }
    };
  }

  private static void receiveAll(Session session, MessageConsumer consumer, MessageListener work)
      throws Exception {
    while (true) {
      if (session instanceof XASession inBranch) {
        XAResource xa = inBranch.getXAResource();
        xa.start(RemoteFixture.xid(1), XAResource.TMNOFLAGS);
        work.onMessage(consumer.receive());
        xa.end(RemoteFixture.xid(1), XAResource.TMSUCCESS);
        xa.commit(RemoteFixture.xid(1), true);
      } else {
        Message message = consumer.receive();
        work.onMessage(message);
        message.acknowledge();
        if (session.getTransacted()) {
          session.commit();
        }
      }
    }
  }

  /** Has one large message sent to many listeners of one session, which are slow to take it. */
  private static void fanOut(Connection connection, int listeners) throws Exception {
    Session session = connection.createSession();
    var served = new CountDownLatch(listeners);
    for (int i = 0; i < listeners; i++) {
      session
          .createConsumer(session.createTopic("all"))
          .setMessageListener(
              message -> {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
                served.countDown();
              });
    }
    Session sending = connection.createSession();
    BytesMessage message = sending.createBytesMessage();
    message.writeBytes(new byte[3 << 20]);
    sending.createProducer(sending.createTopic("all")).send(message);
    served.await();
    connection.close();
  }
}
