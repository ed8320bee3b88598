package io.spillway.harness.traffic;

import io.spillway.harness.history.Copy;
import io.spillway.harness.history.Delivery;
import io.spillway.harness.history.MessageId;
import io.spillway.harness.history.Operation;
import io.spillway.harness.history.Outcome;
import io.spillway.harness.traffic.Role.Library;
import io.spillway.harness.traffic.Role.Mode;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.jspecify.annotations.Nullable;

/** A connection that performs a role's operations, and records each. Owned by one thread. */
final class Client implements AutoCloseable {
  private static final AtomicLong LAST_NUMBER = new AtomicLong();
  private static final long RECEIVE_MILLIS = 200;

  private final Role role;
  private final Consumer<Operation> history;
  private final Connection connection;
  private final Session session;
  private final @Nullable MessageConsumer consumer;
  private final @Nullable MessageProducer producer;
  private final @Nullable XAResource xa;

  // The operation under way.
  private final List<Copy> sent = new ArrayList<>();
  private final List<Delivery> received = new ArrayList<>();
  private @Nullable Message lastReceived;
  private @Nullable Branch branch;
  private Outcome outcome = Outcome.ROLLED_BACK;

  /** A message to send. The group is 0 for none. */
  record Send(int size, int group) {}

  Client(Role role, String url, Consumer<Operation> history) throws JMSException {
    this.role = role;
    this.history = history;
    this.connection = connect(role, url);
    try {
      if (role.subscribes()) {
        connection.setClientID(role.from());
      }
      if (role.mode() == Mode.XA) {
        XASession xaSession = ((XAConnection) connection).createXASession();
        this.session = xaSession;
        this.xa = xaSession.getXAResource();
      } else {
        int mode = role.mode().sessionMode;
        this.session = connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
        this.xa = null;
      }
      this.consumer = role.from() == null ? null : createConsumer(role.from());
      this.producer = role.to() == null ? null : createProducer(role.to());
      connection.start();
    } catch (JMSException e) {
      close();
      throw e;
    }
  }

  private static Connection connect(Role role, String url) throws JMSException {
    if (role.library() == Library.CLASSIC) {
      return role.mode() == Mode.XA
          ? new ActiveMQXAConnectionFactory(url).createXAConnection()
          : new ActiveMQConnectionFactory(url).createConnection();
    }
    var factory = new SpillwayConnectionFactory(url);
    return role.mode() == Mode.XA ? factory.createXAConnection() : factory.createConnection();
  }

  private MessageConsumer createConsumer(String from) throws JMSException {
    return role.subscribes()
        ? session.createDurableSubscriber(session.createTopic(Role.TOPIC), from)
        : session.createConsumer(session.createQueue(from));
  }

  private MessageProducer createProducer(String to) throws JMSException {
    return session.createProducer(
        to.equals(Role.TOPIC) ? session.createTopic(to) : session.createQueue(to));
  }

  /**
   * Receives up to so many messages, sends others, and commits or rolls back. The operation is
   * recorded even if this throws, and then the client must be closed.
   */
  Operation perform(int receives, List<Send> sends, boolean commit)
      throws JMSException, XAException {
    sent.clear();
    received.clear();
    branch = null;
    outcome = role.mode() == Mode.AUTO ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
    Operation operation;
    try {
      if (xa != null) {
        branch = Branch.start(xa);
      }
      receive(receives);
      for (Send send : sends) {
        send(send);
      }
      complete(commit);
    } catch (JMSException e) {
      if (isRefusal(e)) {
        outcome = Outcome.ROLLED_BACK;
      }
      throw e;
    } finally {
      if (branch != null && outcome != Outcome.COMMITTED) {
        branch.rollBack();
      }
      operation =
          new Operation(
              role.name(), List.copyOf(sent), List.copyOf(received), outcome, System.nanoTime());
      history.accept(operation);
    }
    return operation;
  }

  private void receive(int most) throws JMSException {
    while (received.size() < most) {
      long calledAt = System.nanoTime();
      Message message =
          received.isEmpty() ? consumer.receive(RECEIVE_MILLIS) : consumer.receiveNoWait();
      if (message == null) {
        return;
      }
      long returnedAt = System.nanoTime();
      lastReceived = message;
      var copy = new Copy(role.from(), Messages.idOf(message));
      boolean intact = true;
      try {
        intact = Messages.isIntact(message);
      } finally {
        // A large body is fetched only now, and that can fail. It was a delivery all the same.
        received.add(new Delivery(copy, message.getJMSRedelivered(), intact, calledAt, returnedAt));
      }
    }
  }

  private void send(Send send) throws JMSException {
    var id = new MessageId(role.name() + "/" + send.group(), LAST_NUMBER.incrementAndGet());
    Message message = Messages.create(session, id, send.size());
    if (send.group() != 0) {
      message.setStringProperty("JMSXGroupID", id.stream());
    }
    role.recipients().forEach(queue -> sent.add(new Copy(queue, id)));
    producer.send(message);
  }

  private void complete(boolean commit) throws JMSException, XAException {
    if (branch != null) {
      if (branch.prepare() && commit) {
        // The decision is the outcome, however long it takes to tell the broker.
        outcome = Outcome.COMMITTED;
        branch.commit();
      }
    } else if (role.mode() == Mode.AUTO) {
      // An automatic acknowledgement is not promised to last.
      outcome = sent.isEmpty() ? Outcome.UNKNOWN : Outcome.COMMITTED;
    } else if (commit) {
      outcome = Outcome.UNKNOWN;
      commit();
      outcome = Outcome.COMMITTED;
    } else if (role.mode() == Mode.TRANSACTED) {
      session.rollback();
    } else {
      session.recover();
    }
  }

  private void commit() throws JMSException {
    if (role.mode() == Mode.TRANSACTED) {
      session.commit();
    } else if (!received.isEmpty()) {
      lastReceived.acknowledge();
    }
  }

  /** Classic's client throws the same exception for a commit whose answer it has lost. */
  private static boolean isRefusal(JMSException e) {
    return e instanceof ResourceAllocationException
        || (e instanceof TransactionRolledBackException && !e.getMessage().contains("in doubt"));
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (JMSException expected) {
      // Its link has failed, and the broker cleans up by itself.
    }
  }
}
