package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessagePage;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.client.ClientConnection;
import io.spillway.link.BranchId;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** A broker with its admin interface, which the server's build reaches over TCP. */
abstract class AdminFixture extends BrokerFixture {
  static final QueueRef Q = QueueRef.named("q");
  static final QueueRef DLQ = QueueRef.named("DLQ");
  static final Xid XID = new BranchId(7, new byte[] {1, 2}, new byte[] {3});

  private BrokerAdmin admin;

  BrokerAdmin admin() {
    catchUp();
    admin = admin != null ? admin : broker.admin(null, null);
    return admin;
  }

  @AfterEach
  void closeAdmin() {
    if (admin != null) {
      admin.close();
      admin = null;
    }
  }

  void restart() {
    closeAdmin();
    broker.restart();
  }

  QueueInfo info() {
    return admin().queue(Q);
  }

  /** Returns the numbers on every page. */
  List<Integer> browseAll(QueueRef queue, String selector, int pageSize) {
    List<Integer> numbers = new ArrayList<>();
    String from = "";
    do {
      MessagePage page = admin().browse(queue, selector, from, pageSize);
      assertThat(page.messages()).hasSizeLessThanOrEqualTo(pageSize);
      page.messages().forEach(each -> numbers.add(Integer.valueOf(each.properties().get(NUMBER))));
      from = page.next();
    } while (!from.isEmpty());
    return numbers;
  }

  void sendDelayed(String queue, int from, int to, long delayMillis) throws JMSException {
    try (Session session = transacted()) {
      MessageProducer producer = producer(session, queue);
      producer.setDeliveryDelay(delayMillis);
      send(session, producer, from, to);
      session.commit();
    }
  }

  /** Prepares a branch that takes some messages from one queue, and sends some to another. */
  XAResource prepare(String from, int received, String to, int sent) throws Exception {
    ClientConnection connection = broker.connection();
    connection.start();
    XASession session = connection.createXASession();
    XAResource xa = session.getXAResource();
    xa.start(XID, XAResource.TMNOFLAGS);
    try (MessageConsumer consumer = consumer(session, from)) {
      take(consumer, received);
    }
    send(session, to, 100, 100 + sent);
    xa.end(XID, XAResource.TMSUCCESS);
    xa.prepare(XID);
    return xa;
  }

  static void assertRefused(AdminException.Reason reason, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            AdminException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }
}
