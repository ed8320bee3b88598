package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageListener;
import jakarta.jms.QueueConnection;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

class ConnectionConsumerTest extends Conformance {
  private final List<String> seen = new CopyOnWriteArrayList<>();

  /** An application server's pool in miniature: each session runs on a new thread. */
  private static final class Pool implements ServerSessionPool {
    private final BlockingQueue<ServerSession> idle = new LinkedBlockingQueue<>();
    private final AtomicInteger starts = new AtomicInteger();

    Pool add(Session session, MessageListener listener) throws JMSException {
      session.setMessageListener(listener);
      idle.add(
          new ServerSession() {
            @Override
            public Session getSession() {
              return session;
            }

            @Override
            public void start() {
              starts.incrementAndGet();
              inBackground(
                  () -> {
                    session.run();
                    idle.add(this);
                  });
            }
          });
      return this;
    }

    @Override
    public ServerSession getServerSession() throws JMSException {
      try {
        return idle.take();
      } catch (InterruptedException e) {
        throw new JMSException("interrupted");
      }
    }
  }

  private Pool recordingPool(Connection on) throws JMSException {
    return new Pool().add(on.createSession(), listener(message -> seen.add(describe(message))));
  }

  @Test
  void aBacklogIsLoadedInOrderUpToMaxMessagesAtATime() throws Exception {
    send(queue, "a", "b", "c", "d", "e");
    Pool pool = recordingPool(connection);
    ConnectionConsumer consumer = connection.createConnectionConsumer(queue, null, pool, 2);

    eventually(seen, "a", "b", "c", "d", "e");
    assertThat(pool.starts).hasValue(3);
    assertThat(consumer.getServerSessionPool()).isSameAs(pool);
    connection.close();
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void serverSessionsWorkAtTheSameTime() throws Exception {
    Gate first = gate();
    Gate second = gate();
    Pool pool =
        new Pool()
            .add(connection.createSession(), listener(message -> first.pass()))
            .add(connection.createSession(), listener(message -> second.pass()));
    connection.createConnectionConsumer(queue, null, pool, 1);
    send(queue, "a", "b");

    first.awaitArrival();
    second.awaitArrival();
    Background<Boolean> stop = inBackground(connection::stop).blocks();
    first.open();
    stop.blocks();
    second.open();
    assertThat(stop.result()).isTrue();
  }

  @Test
  void aServerSessionsCommitCoversOnlyWhatItsListenerHasSeen() throws Exception {
    send(queue, "commit", "leave");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    Handler handler =
        message -> {
          if (describe(message).equals("commit")) {
            transacted.commit();
          }
          seen.add(describe(message));
        };
    connection.createConnectionConsumer(
        queue, null, new Pool().add(transacted, listener(handler)), 10);
    eventually(seen, "commit", "leave");
    connection.close();

    assertThat(drain(queue)).containsExactly("leave#2");
  }

  @Test
  void aBranchBegunInsideTheListenerOwnsItsMessage() throws Exception {
    XAConnection xaConnection = closeLater(factory.createXAConnection());
    XASession xaSession = xaConnection.createXASession();
    XAResource resource = xaSession.getXAResource();
    Handler handler =
        message -> {
          Xid xid = new TestXid(seen.size());
          resource.start(xid, XAResource.TMNOFLAGS);
          resource.end(xid, XAResource.TMSUCCESS);
          if (message.getJMSRedelivered()) {
            resource.commit(xid, true);
          } else {
            resource.rollback(xid);
          }
          seen.add(describe(message));
        };
    xaConnection.createConnectionConsumer(
        queue, null, new Pool().add(xaSession, listener(handler)), 1);
    xaConnection.start();
    send(queue, "a");

    eventually(seen, "a", "a#2");
    xaConnection.close();
    assertThat(drain(queue)).isEmpty();
  }

  @Test
  void aMessageWhoseListenerThrowsComesAgain() throws Exception {
    MessageListener throwsOnce =
        message -> {
          listener(m -> seen.add(describe(m))).onMessage(message);
          if (seen.size() == 1) {
            throw new ArithmeticException("thrown on purpose");
          }
        };
    connection.createConnectionConsumer(
        queue, null, new Pool().add(connection.createSession(), throwsOnce), 1);
    send(queue, "a");

    eventually(seen, "a", "a#2");
  }

  @Test
  void closingWhileThePoolIsEmptyGivesTheMessageBackUnseen() throws Exception {
    Gate asked = gate();
    ServerSessionPool empty =
        () -> {
          try {
            asked.pass();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
          throw new JMSException("no session");
        };
    ConnectionConsumer consumer = connection.createConnectionConsumer(queue, null, empty, 1);
    send(queue, "a", "b");
    asked.awaitArrival();
    consumer.close();

    assertThat(drain(queue)).containsExactly("a", "b");
  }

  @Test
  void nothingIsLoadedWhileTheConnectionIsStopped() throws Exception {
    connection.stop();
    connection.createConnectionConsumer(queue, "JMSPriority = 4", recordingPool(connection), 1);
    send(queue, "a");
    throughout(() -> assertThat(seen).isEmpty());
    connection.start();

    eventually(seen, "a");
  }

  @Test
  void onlyDurableSubscriptionsKeepMessagesWhileClosed() throws Exception {
    Connection named = connect();
    named.setClientID("server");
    named.start();
    Pool pool = recordingPool(named);
    Callable<List<ConnectionConsumer>> openAll =
        () ->
            List.of(
                named.createConnectionConsumer(topic, null, pool, 1),
                named.createSharedConnectionConsumer(topic, "shared", null, pool, 1),
                named.createDurableConnectionConsumer(topic, "durable", null, pool, 1),
                named.createSharedDurableConnectionConsumer(topic, "both", null, pool, 1));
    for (ConnectionConsumer consumer : openAll.call()) {
      consumer.close();
    }
    send(topic, "missed");
    openAll.call();
    send(topic, "live");

    until(
        () ->
            assertThat(seen)
                .containsExactlyInAnyOrder("missed", "missed", "live", "live", "live", "live"));
  }

  @Test
  void badArgumentsAreRefused() throws Exception {
    Pool pool = new Pool();
    QueueConnection queuesOnly = closeLater(factory.createQueueConnection());

    assertThatThrownBy(() -> connection.createConnectionConsumer(queue, "a = ", pool, 1))
        .isInstanceOf(InvalidSelectorException.class);
    assertThatThrownBy(() -> connection.createConnectionConsumer(queue, null, pool, 0))
        .hasMessageContaining("maxMessages");
    assertThatThrownBy(() -> connection.createDurableConnectionConsumer(topic, "s", null, pool, 1))
        .hasMessageContaining("client id");
    assertThatThrownBy(() -> queuesOnly.createSharedConnectionConsumer(topic, "s", null, pool, 1))
        .isInstanceOf(IllegalStateException.class);
  }
}
