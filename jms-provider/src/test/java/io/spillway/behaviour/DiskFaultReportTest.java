package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an application is told when the journal's disk fails, in process and over TCP alike. */
class DiskFaultReportTest extends BrokerFixture {
  enum Fault {
    READ,
    FLIPPED_BIT,
    WRITE,
    SYNC
  }

  private final AtomicInteger faults = new AtomicInteger();
  private volatile Fault fault;
  private Session session;
  private Queue queue;

  private interface Afterwards {
    Object apply(String method, Object[] arguments, Object result);
  }

  private <T> T intercept(Class<T> type, T real, Afterwards afterwards) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return afterwards.apply(
                    method.getName(), arguments, method.invoke(real, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private Object spoil(String method, Object[] arguments, Object result) {
    Fault now = fault;
    if (now == Fault.FLIPPED_BIT && method.equals("read")) {
      ((byte[]) arguments[1])[(int) arguments[2] + 20] ^= 1;
    } else if (now != null && now.name().equalsIgnoreCase(method)) {
      faults.incrementAndGet();
      throw new UncheckedIOException("Input/output error", new IOException());
    }
    return result;
  }

  /** Leaves three messages on disk only. */
  @BeforeEach
  void startWithABacklog() throws JMSException {
    Disk faulty =
        intercept(
            Disk.class,
            disk,
            (method, arguments, result) ->
                result instanceof DiskFile file && ((Path) arguments[0]).toString().endsWith(".log")
                    ? intercept(DiskFile.class, file, this::spoil)
                    : result);
    var platform = new Platform(faulty, InstantSource.system(), Platform.system().scheduler());
    broker = new TestBroker(platform, directory, "journalFileSize=256KB");
    session = broker.session(Session.AUTO_ACKNOWLEDGE);
    queue = session.createQueue("q");
    MessageProducer producer = session.createProducer(queue);
    for (String text : List.of("a", "b", "c")) {
      producer.send(session.createTextMessage(text));
    }
    broker.restart();
    session = broker.session(Session.AUTO_ACKNOWLEDGE);
  }

  private static String describe(Fault which) {
    return which == Fault.FLIPPED_BIT ? " at offset " : "Input/output error";
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "FLIPPED_BIT", "WRITE"})
  void aReceiveThrowsTheFaultAndSkipsNothing(Fault which) throws JMSException {
    MessageConsumer consumer = session.createConsumer(queue);
    fault = which;
    assertThatThrownBy(() -> consumer.receive(20_000))
        .isInstanceOf(JMSException.class)
        .hasMessageContaining(describe(which));
    assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining(describe(which));
    fault = null;
    for (String text : List.of("a", "b", "c")) {
      assertThat(consumer.receive(PATIENCE_MILLIS).getBody(String.class)).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "FLIPPED_BIT"})
  void aBrowserThrowsTheFault(Fault which) {
    fault = which;
    assertThatThrownBy(() -> session.createBrowser(queue).getEnumeration().hasMoreElements())
        .hasMessageContaining(describe(which));
    fault = null;
  }

  @Test
  void aListenerGoesOnOnceTheDiskCanBeRead() throws JMSException {
    List<Message> got = new CopyOnWriteArrayList<>();
    fault = Fault.READ;
    session.createConsumer(queue).setMessageListener(got::add);
    eventually().until(() -> faults.get() > 0);
    fault = null;
    eventually().until(() -> got.size() == 3);
  }

  @Test
  void aFailedSyncIsAnUnknownOutcomeAndThenARefusal() throws JMSException {
    MessageProducer producer = session.createProducer(queue);
    producer.send(session.createMessage());
    fault = Fault.SYNC;
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .hasFieldOrPropertyWithValue("errorCode", "OUTCOME_UNKNOWN");
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .hasFieldOrPropertyWithValue("errorCode", "UNAVAILABLE");
    assertThatThrownBy(() -> session.createConsumer(queue).receive(20_000))
        .hasMessageContaining("Input/output error");
  }
}
