package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.cli.InProcess;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Servers in processes of their own, changed as an operator would: by file, command and signal. */
@Tag("slow")
class ReloadServerTest extends RemoteFixture {
  private static final String ACCESS =
      """
      port = 0
      journalFileSize = 1MB
      users.ops = o
      rights.ops.manage = >
      """;

  private final List<Sender> senders = new ArrayList<>();
  private volatile boolean stopped;
  private volatile String shopsPassword = "first";
  private Path file;
  private String url;

  private interface Send {
    void run() throws JMSException;
  }

  /** Sends until it is stopped, or until its first failure. */
  private record Sender(AtomicInteger sent, Future<Integer> result) {}

  private void keepSending(Send send) {
    var sent = new AtomicInteger();
    Future<Integer> result =
        inAnotherThread(
            () -> {
              while (!stopped) {
                send.run();
                sent.incrementAndGet();
                LockSupport.parkNanos(5_000_000); // It leaves the other processes some time.
              }
              return sent.get();
            });
    senders.add(new Sender(sent, result));
  }

  /** Two senders keep their connections, one for each protocol, and a third logs in each time. */
  private void startTraffic(ConnectionFactory ours, String address, Path trust) throws Exception {
    var classic = new ActiveMQSslConnectionFactory(address);
    classic.setTrustStore(trust.toString());
    classic.setTrustStorePassword(KeyStores.PASSWORD);
    for (ConnectionFactory factory : List.of(ours, classic)) {
      Session session = sessionOf(closeLater(factory.createConnection("shop", "first")));
      keepSending(() -> send(session, "orders", "steady"));
    }
    keepSending(
        () -> {
          try (Connection brief = ours.createConnection("shop", shopsPassword)) {
            send(sessionOf(brief), "orders", "with a login of its own");
          }
        });
  }

  /** Waits until each sender has made a whole send that began after this call. */
  private void awaitTraffic() throws Exception {
    for (Sender sender : senders) {
      int goal = sender.sent().get() + 2;
      eventually().until(() -> sender.sent().get() >= goal || sender.result().isDone());
      if (sender.result().isDone()) {
        sender.result().get();
      }
    }
  }

  @Test
  void everythingChangesUnderTrafficAndNobodyElsesSendFails() throws Exception {
    Path first = KeyStores.generate(directory.resolve("first"));
    Path second = KeyStores.generate(directory.resolve("second"));
    Path both = KeyStores.trusting(directory.resolve("both"), first, second);
    Path served = Files.copy(first, directory.resolve("served"));
    write(
        ACCESS
            + """
            keyStore = %s
            keyStorePassword = %s
            users.shop = first
            users.temp = t
            rights.shop.send = orders
            rights.temp.send = drafts
            destination.orders.maxMessages = 1000000
            """
                .formatted(served, KeyStores.PASSWORD));
    Spillway server = closeLater(Spillway.hearingHangUps(directory, "start", file));
    closeLater(() -> stopped = true);
    String address = "ssl://localhost:" + server.port();
    url = trusting(address, both);
    var ours = closeLater(new SpillwayConnectionFactory(url));
    startTraffic(ours, address, both);
    Session temp = sessionOf(closeLater(ours.createConnection("temp", "t")));
    send(temp, "drafts", "allowed");
    awaitTraffic();

    user("n", "add", "newcomer", "--send=drafts");
    assertThat(reload()).contains("users.newcomer: added");
    send(sessionOf(closeLater(ours.createConnection("newcomer", "n"))), "drafts", "hello");

    user("second", "add", "shop", "--keep-old");
    assertThat(reload()).contains("oldPasswords.shop: added");
    shopsPassword = "second";
    awaitTraffic();
    user("", "drop-old", "shop");
    assertThat(reload()).contains("oldPasswords.shop: removed");
    assertThatThrownBy(() -> ours.createConnection("shop", "first"))
        .isInstanceOf(JMSSecurityException.class);

    Files.copy(second, served, REPLACE_EXISTING);
    hangUp(server, "keyStore: a new certificate for 'CN=second'");
    connect(trusting(address, second) + "&user=ops&password=o");
    assertThatThrownBy(() -> connect(trusting(address, first) + "&user=ops&password=o"))
        .isInstanceOf(JMSSecurityException.class);
    awaitTraffic();

    user("", "rights", "temp", "--send=");
    assertThat(reload()).contains("rights.temp.send: '' (was 'drafts')");
    assertThatThrownBy(() -> send(temp, "drafts", "x")).isInstanceOf(JMSSecurityException.class);

    write(Files.readString(file).replace("1000000", "500000"));
    assertThat(reload()).contains("destination.orders.maxMessages: '500000'");

    stopped = true;
    int sent = 0;
    for (Sender sender : senders) {
      sent += sender.result().get();
    }
    var orders = closeLater(ours.createAdmin("ops", "o")).queue(QueueRef.named("orders"));
    assertThat(orders.depth()).isEqualTo(sent);
    assertThat(orders.limits().maxMessages()).isEqualTo(500_000);
    assertThat(server.out().lines().filter(line -> line.contains("ready"))).hasSize(1);
  }

  @Test
  void aStandbyIsReloadedAndTakesOverWithItsNewSettings() throws Exception {
    Path data = directory.resolve("data");
    start("");
    int port = HttpFixture.freePort();
    url = "tcp://127.0.0.1:" + port;
    write(ACCESS.replace("port = 0", "port = " + port) + "dataDir = " + data + "\n");
    Spillway standby =
        closeLater(Spillway.hearingHangUps(directory, "start", file, "--wait-for-lock"));
    eventually().until(() -> standby.out().contains("Standing by"));

    Files.writeString(file, "users.late = l\nrights.late.send = q\n", APPEND);
    assertThat(reload()).contains("users.late: added");
    Files.writeString(file, "whenFull = fail\nmaxMessages = one\n", APPEND);
    hangUp(standby, "Line 9: Setting 'maxMessages' cannot be 'one'");
    write(Files.readString(file).replace("= one", "= 1") + "logLevel = warn\n");
    hangUp(standby, "action=reload result=done detail=\"logLevel");
    listener.close();

    Session session = connect(standby.url() + "?user=late&password=l").createSession();
    send(session, "q", "fits");
    assertThatThrownBy(() -> send(session, "q", "x")).hasMessageContaining("maxMessages=1");
    assertThat(standby.err()).as("what is logged at info").doesNotContain("Opened");
  }

  @Test
  void checkConfigNamesAMistakeAndTouchesNothing() throws IOException {
    Path data = directory.resolve("data");
    write(ACCESS + "dataDir = " + data + "\n");
    assertThat(InProcess.run("check-config", file.toString()).exitCode()).isZero();

    Files.writeString(file, "rights.nobody.send = q\n", APPEND);
    InProcess refused = InProcess.run("check-config", file.toString());

    assertThat(refused.exitCode()).isEqualTo(2);
    assertThat(refused.err()).contains("does not exist", "line 6");
    assertThat(InProcess.run("check-config", file + ".absent").exitCode()).isEqualTo(2);
    assertThat(data).doesNotExist();
  }

  private void write(String settings) throws IOException {
    file = Files.writeString(directory.resolve("spillway.properties"), settings);
  }

  private static String trusting(String address, Path store) {
    return address
        + "?connectTimeout=2m&trustStore="
        + store
        + "&trustStorePassword="
        + KeyStores.PASSWORD;
  }

  private static Session sessionOf(Connection connection) throws JMSException {
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  private void user(String input, String... arguments) {
    InputStream real = System.in;
    System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
    try {
      List<String> all = new ArrayList<>(List.of("user"));
      Stream.concat(Stream.of(arguments), Stream.of("--config=" + file)).forEach(all::add);
      InProcess run = InProcess.run(all.toArray(String[]::new));
      assertThat(run.exitCode()).as(run.err()).isZero();
    } finally {
      System.setIn(real);
    }
  }

  private String reload() throws Exception {
    InProcess run = InProcess.run("admin", "reload", "--url=" + url, "--user=ops", "--password=o");
    assertThat(run.exitCode()).as(run.err()).isZero();
    awaitTraffic();
    return run.out();
  }

  private static void hangUp(Spillway server, String logged) throws Exception {
    assertThat(server.err()).doesNotContain("SIGHUP will not");
    var kill = new ProcessBuilder("sh", "-c", "kill -HUP " + server.process.pid());
    assertThat(kill.start().waitFor()).isZero();
    eventually().untilAsserted(() -> assertThat(server.err()).contains(logged));
  }
}
