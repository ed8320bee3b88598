package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.broker.Broker;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Settings;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.link.BrokerAbsence;
import io.spillway.platform.Platform;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.HostServer;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ListenerPlan;
import io.spillway.remote.RemoteCluster;
import io.spillway.server.runtime.Protocols;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Ports whose broker comes and goes, as a cluster's do, with one broker that the test moves. */
class NoBrokerTest extends OpenWireFixture {
  private static final Settings SETTINGS =
      Settings.none().with("port", "0").with("persistent", "false");

  private Broker broker;
  private Ports leader;

  private final class Ports implements HostServer {
    final AtomicInteger asked = new AtomicInteger();
    final Listener listener;
    volatile BrokerAbsence absence;
    volatile Runnable duringClusterCall = () -> {};

    Ports(BrokerAbsence absence) {
      this(absence, SETTINGS);
    }

    Ports(BrokerAbsence absence, Settings settings) {
      this.absence = absence;
      ListenerPlan plan = ListenerPlan.of(ListenerSettings.of(settings), broker.settings());
      listener = closeLater(new Listener(this, plan, Protocols.ALL));
    }

    String url() {
      return listener.endpoint().toString();
    }

    @Override
    public BrokerAbsence absence() {
      asked.incrementAndGet();
      return absence;
    }

    @Override
    public ClusterAdmin clusterAs(Credentials login, String clientAddress) {
      duringClusterCall.run();
      throw new AdminException(AdminException.Reason.FORBIDDEN, "Not for " + login.name());
    }
  }

  @BeforeEach
  void startTheLeader() {
    broker = closeLater(Broker.open(Platform.system(), SETTINGS.broker(brokerName)));
    leader = new Ports(BrokerAbsence.of("Deposed.", Duration.ZERO));
    leader.listener.serve(broker);
  }

  private Ports follower(String storeId) {
    return new Ports(
        new BrokerAbsence("The leader is elsewhere.", Duration.ZERO, leader.url(), storeId));
  }

  private Ports follower() {
    return follower(broker.storeId());
  }

  private static String failover(Ports first, Ports second, Ports third) {
    return "failover:(%s,%s,%s)?randomize=false".formatted(first.url(), second.url(), third.url());
  }

  @Test
  void aPlainClientIsToldWhy() throws Exception {
    Ports follower = follower();
    assertThatThrownBy(() -> connect(follower.url())).hasMessage("The leader is elsewhere.");
    assertThatThrownBy(() -> classicAt(follower.url(), null, null))
        .isInstanceOf(JMSException.class);
    assertThat(log()).doesNotContain("Closed the connection");
  }

  @Test
  void aClusterCallThatOutlastsItsListenerLogsNoError() throws Exception {
    var answering = new CompletableFuture<Thread>();
    leader.duringClusterCall =
        () -> {
          leader.listener.close();
          answering.complete(Thread.currentThread());
        };

    assertThatThrownBy(new RemoteCluster(BrokerUrl.parse(leader.url()), null, null)::status)
        .hasMessageContaining("No answer");

    answering.join().join(PATIENCE_MILLIS);
    assertThat(log()).doesNotContain("ERROR");
  }

  @Test
  void ourClientGoesStraightToTheNamedLeader() throws Exception {
    Ports first = follower();
    Ports second = follower();
    var factory = closeLater(new SpillwayConnectionFactory(failover(first, second, leader)));

    send(closeLater(factory.createConnection()).createSession(), "q", "one");

    assertThat(first.asked).hasValue(1);
    assertThat(second.asked).hasValue(0);
    assertThat(broker.statistics("q").depth()).isEqualTo(1);
  }

  @Test
  void everyKindOfFailoverClientFollowsTheBroker() throws Exception {
    Ports first = follower();
    Ports second = follower();
    String url = failover(first, second, leader);
    Session ours = connect(url).createSession();
    Session classic = classicAt(url, null, null).createSession(false, Session.AUTO_ACKNOWLEDGE);
    String amqp = url.replace("tcp:", "amqp:").replace("randomize", "failover.randomize");
    Session qpid = closeLater(new JmsConnectionFactory(amqp).createConnection()).createSession();
    send(ours, "q", "1");
    send(classic, "q", "2");
    send(qpid, "q", "3");

    leader.listener.withdraw();
    eventually().until(() -> broker.admin().connections().isEmpty());
    second.listener.serve(broker);
    send(ours, "q", "4");
    send(classic, "q", "5");
    send(qpid, "q", "6");

    assertThat(drain(consumer(ours, "q"))).containsExactly("1", "2", "3", "4", "5", "6");
    assertThat(failures).isEmpty();
  }

  @Test
  void aLeaderThatFallsSilentIsGivenUpAndTriedLast() throws Exception {
    Settings ofNode =
        SETTINGS
            .with("cluster.members", "a=127.0.0.1:1")
            .with("cluster.electionTimeout", "200ms")
            .with("heartbeatTimeout", "1h");
    var doomed = new Ports(leader.absence, ofNode);
    doomed.listener.serve(broker);
    CuttingProxy link = closeLater(new CuttingProxy(doomed.listener.endpoint().port()));
    var next = new Ports(BrokerAbsence.of("Electing.", Duration.ofMinutes(1)));
    // Waiting for either timeout, or going back to the silent machine, would outlast the test.
    String url = "failover:(%s,%s)?connectTimeout=1h".formatted(link.url(), next.url());
    Session session = connect(url).createSession();
    send(session, "q", "1");

    link.drop(true, true);
    doomed.listener.withdraw();
    eventually().until(() -> broker.admin().connections().isEmpty());
    next.listener.serve(broker);
    send(session, "q", "2");

    assertThat(drain(consumer(session, "q"))).containsExactly("1", "2");
  }

  @Test
  void aClientIsKeptWhileABrokerIsAboutToAppear() throws Exception {
    var electing = new Ports(BrokerAbsence.of("Electing.", Duration.ofMinutes(1)));
    Future<Connection> ours = inAnotherThread(() -> connect(electing.url()));
    eventually().until(() -> electing.asked.get() > 2);

    electing.listener.serve(broker);

    send(ours.get().createSession(), "q", "one");
    assertThat(broker.statistics("q").depth()).isEqualTo(1);
  }

  @Test
  void aClientThatIsKeptHearsOfTheLeaderOnceThereIsOne() {
    var electing = new Ports(BrokerAbsence.of("Electing.", Duration.ofMinutes(1)));
    Future<Connection> ours = inAnotherThread(() -> connect(electing.url()));
    eventually().until(() -> electing.asked.get() > 2);

    electing.absence = new BrokerAbsence("It is b.", Duration.ZERO, leader.url(), "");

    assertThatThrownBy(ours::get).hasMessageContaining("It is b.");
  }

  @Test
  void anOperatorIsTakenToTheLeaderButNotToAStranger() throws Exception {
    send(connect(leader.url()).createSession(), "q", "one");

    try (var factory = new SpillwayConnectionFactory(follower().url());
        BrokerAdmin admin = factory.createAdmin()) {
      assertThat(admin.queue(QueueRef.named("q")).depth()).isEqualTo(1);
    }
    try (var factory = new SpillwayConnectionFactory(follower("another store").url())) {
      assertThatThrownBy(factory::createAdmin).hasMessage("The leader is elsewhere.");
    }
  }

  @Test
  void aCallAboutTheClusterNeedsNoBroker() {
    var cluster = new RemoteCluster(BrokerUrl.parse(follower().url()), "ann", "secret");

    assertThatThrownBy(cluster::status).hasMessage("Not for ann");
  }

  /** Writes some bytes to a follower, and returns all that comes back before it hangs up. */
  private String answerTo(String request) throws IOException {
    int port = follower().listener.endpoint().port();
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout((int) PATIENCE_MILLIS);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void aStompClientGetsAnErrorFrame() throws Exception {
    assertThat(answerTo("CONNECT\naccept-version:1.2\nhost:a\n\n\0"))
        .startsWith("ERROR\n")
        .contains("The leader is elsewhere.");
  }

  @Test
  void aMalformedCallAboutTheClusterIsClosed() throws Exception {
    assertThat(answerTo("SPLC\0\0\0\1\177\0\0\0\0\0\0\0")).isEmpty();
    assertThat(log()).contains("the limit is 2048");
  }
}
