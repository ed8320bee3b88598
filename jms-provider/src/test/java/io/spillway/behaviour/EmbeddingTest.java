package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The provider as a guest in somebody else's JVM, through its public factory. */
class EmbeddingTest {
  @TempDir Path directory;

  private String url(String options) {
    return "vm://embedding?journalFileSize=1MB&dataDir=" + directory + options;
  }

  @Test
  void temporaryQueuesGoWithTheirConnectionsAndCostNoThread() throws JMSException {
    request(1000);
  }

  @Test
  @Tag("slow")
  void aHundredThousandRequestsLeaveNothingBehind() throws JMSException {
    request(100_000);
  }

  /** With so few destinations allowed, any that stayed behind would soon be noticed. */
  private void request(int count) throws JMSException {
    try (var factory = new SpillwayConnectionFactory(url("&maxDestinations=2"));
        Connection server = factory.createConnection()) {
      server.start();
      Session serving = server.createSession();
      MessageConsumer requests = BrokerFixture.consumer(serving, "requests");
      MessageProducer replies = serving.createProducer(null);
      long threads = threadsEverMade();
      for (int number = 0; number < count; number++) {
        Message request;
        try (Connection client = factory.createConnection()) {
          client.start();
          Session session = client.createSession();
          Message message = BrokerFixture.numbered(session, number);
          message.setJMSReplyTo(session.createTemporaryQueue());
          BrokerFixture.producer(session, "requests")
              .send(message, DeliveryMode.NON_PERSISTENT, 4, 0);
          request = requests.receiveNoWait();
          replies.send(request.getJMSReplyTo(), request);
          assertThat(BrokerFixture.drain(session.createConsumer(message.getJMSReplyTo())))
              .containsExactly(number);
        }
        if (number % 100 == 0) {
          assertThatThrownBy(() -> replies.send(request.getJMSReplyTo(), request))
              .isInstanceOf(InvalidDestinationException.class);
        }
      }
      // The broker and the JVM start a few of their own, but nothing like one for each request.
      assertThat(threadsEverMade() - threads).isLessThan(100);
    }
  }

  /** Threads are numbered in the order in which they are made. */
  private static long threadsEverMade() {
    return new Thread(() -> {}).getId();
  }

  @Test
  @Tag("slow")
  void aThrowawayClassLoaderCanBeCollected() throws Exception {
    loadUseAndClose(2);
  }

  @Test
  @Tag("slow")
  void aLoaderWhoseBeansHaveBeenUsedCanBeCollected() throws Exception {
    WeakReference<ClassLoader> loader = runGuestUnderJmx();
    await().atMost(Duration.ofMinutes(2)).until(() -> isCollected(loader));
  }

  private static boolean isCollected(WeakReference<ClassLoader> loader) {
    System.gc();
    return loader.refersTo(null);
  }

  private WeakReference<ClassLoader> runGuestUnderJmx() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    var name = new ObjectName("io.spillway:type=Queue,broker=\"guest\",name=\"q\"");
    try (URLClassLoader loader = Guest.newLoader();
        var factory =
            (AutoCloseable)
                loader
                    .loadClass(SpillwayConnectionFactory.class.getName())
                    .getConstructor(String.class)
                    .newInstance("vm://guest?persistent=false")) {
      Object guest =
          loader
              .loadClass(Guest.class.getName())
              .getConstructor(String.class)
              .newInstance("vm://guest");
      ((AutoCloseable) factory.getClass().getMethod("createAdmin").invoke(factory)).close();
      withContextLoader(loader, (Callable<?>) guest);
      await().atMost(Duration.ofMinutes(2)).until(() -> server.isRegistered(name));
      assertThat(server.getAttribute(name, "Info")).isNotNull();
      return new WeakReference<>(loader);
    }
  }

  @Test
  @Tag("slow")
  void fiftyThrowawayClassLoadersCanBeCollected() throws Exception {
    loadUseAndClose(50);
  }

  /**
   * A thread, MBean, hook or thread-local would keep its loader, and a lock would stop the next.
   */
  private void loadUseAndClose(int times) throws Exception {
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      loaders.add(runGuest());
    }
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> {
              System.gc();
              assertThat(loaders.stream().filter(loader -> !loader.refersTo(null)).count())
                  .isZero();
            });
  }

  private WeakReference<ClassLoader> runGuest() throws Exception {
    try (URLClassLoader loader = Guest.newLoader()) {
      var guest =
          (Callable<?>)
              loader
                  .loadClass(Guest.class.getName())
                  .getConstructor(String.class)
                  .newInstance(url("&highWatermark=1"));
      assertThat(withContextLoader(loader, guest)).isEqualTo(3);
      return new WeakReference<>(loader);
    }
  }

  @Test
  void onlyGetObjectAndGetBodyDeserializeAndThroughTheContextLoader() throws Exception {
    try (URLClassLoader loader = Guest.newLoader();
        var denying = new SpillwayConnectionFactory(url(""));
        var trusting =
            new SpillwayConnectionFactory(url("&trustedPackages=io.spillway.behaviour"));
        Connection wary = denying.createConnection();
        Connection connection = trusting.createConnection()) {
      Class<?> type = loader.loadClass(Guest.Parcel.class.getName());
      var parcel = (Serializable) type.getConstructor(String.class).newInstance("fragile");
      Session session = wary.createSession();
      for (int i = 0; i < 2; i++) {
        BrokerFixture.producer(session, "q").send(session.createObjectMessage(parcel));
      }
      wary.start();
      connection.start();

      assertThat(
              session
                  .createBrowser(session.createQueue("q"))
                  .getEnumeration()
                  .nextElement()
                  .toString())
          .doesNotContain("fragile");
      var denied = (ObjectMessage) BrokerFixture.consumer(session, "q").receiveNoWait();
      assertThatThrownBy(() -> withContextLoader(loader, denied::getObject))
          .isInstanceOf(JMSException.class)
          .hasMessageContainingAll(type.getName(), "trustedPackages");

      var trusted =
          (ObjectMessage) BrokerFixture.consumer(connection.createSession(), "q").receiveNoWait();
      assertThat(withContextLoader(loader, trusted::getObject)).isEqualTo(parcel);
      assertThat(withContextLoader(loader, () -> trusted.getBody(type))).isEqualTo(parcel);
    }
  }

  @Test
  void onlyKnownUsersConnectUnlessAnonymousOnesAreAllowed() throws JMSException {
    try (var factory = new SpillwayConnectionFactory(url("&users.ann=secret"))) {
      factory.createConnection("ann", "secret").close();
      List<ThrowingCallable> refused =
          List.of(
              factory::createConnection,
              () -> factory.createConnection("ann", "secret2"),
              () -> factory.createConnection("ann", null),
              () -> factory.createConnection("bob", "secret"));
      for (ThrowingCallable attempt : refused) {
        assertThatThrownBy(attempt)
            .isInstanceOf(JMSSecurityException.class)
            .hasMessageNotContaining("secret");
      }
    }
    try (var factory =
        new SpillwayConnectionFactory(url("&users.ann=secret&allowAnonymous=true"))) {
      factory.createConnection().close();
      assertThatThrownBy(() -> factory.createConnection("ann", "wrong"))
          .isInstanceOf(JMSSecurityException.class);
    }
  }

  private static Object withContextLoader(ClassLoader loader, Callable<?> work) throws Exception {
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return work.call();
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }
}
