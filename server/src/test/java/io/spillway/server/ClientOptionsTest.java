package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.concurrent.Future;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options of a client that change what a remote broker does for it. */
class ClientOptionsTest extends RemoteFixture {
  @ParameterizedTest
  @CsvSource({
    "tcp, jms.alwaysSyncSend=true, 1",
    "tcp, blockOnNonDurableSend=true, 0",
    "failover, jms.alwaysSyncSend=true, 1",
    "failover, jms.alwaysSyncSend=true, 0"
  })
  void aSynchronousSendReturnsOnlyWithTheBrokersAnswer(String scheme, String option, int mode)
      throws Exception {
    start("");
    var proxy = closeLater(new CuttingProxy(listener.port()));
    String url = scheme.equals("tcp") ? proxy.url() + "?" + option : proxy.failoverUrl(option);
    Session session = connect(url).createSession(mode);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.send(session.createMessage());
    proxy.drop(false, true);
    Future<?> send =
        inAnotherThread(
            () -> {
              producer.send(session.createMessage());
              return null;
            });
    eventually().until(() -> proxy.hasDropped() || send.isDone());
    assertThat(send).isNotDone();
    proxy.cut();
    eventually().until(send::isDone);
  }

  @Test
  void aClientsRedeliveryPolicyOutlivesAFailoverAndIsItsOwn() throws Exception {
    start("maxDeliveries=1");
    fill("q", 1);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Session patient =
        connect(proxy.failoverUrl("jms.redeliveryPolicy.maximumRedeliveries=-1"))
            .createSession(Session.SESSION_TRANSACTED);
    proxy.cut();
    try (MessageConsumer consumer = consumer(patient, "q")) {
      for (int count = 1; count <= 12; count++) {
        assertThat(consumer.receiveNoWait().getIntProperty("JMSXDeliveryCount")).isEqualTo(count);
        patient.rollback();
      }
    }
    Session plain = session(Session.SESSION_TRANSACTED);
    take(consumer(plain, "q"));
    plain.rollback();
    assertThat(drain("DLQ")).containsExactly("0");
  }

  @Test
  void aClientsRedeliveryPolicyHoldsInAnXaBranch() throws Exception {
    start("");
    fill("q", 1);
    Connection connection = connect(listener.url() + "?jms.redeliveryPolicy.maximumRedeliveries=0");
    XASession session = ((XAConnection) connection).createXASession();
    XAResource xa = session.getXAResource();
    xa.start(xid(1), XAResource.TMNOFLAGS);
    take(consumer(session, "q"));
    xa.end(xid(1), XAResource.TMSUCCESS);
    xa.rollback(xid(1));
    assertThat(drain("DLQ")).containsExactly("0");
  }
}
