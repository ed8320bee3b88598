package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.CompletionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AsyncSendTest extends Conformance {
  private final List<String> completed = new CopyOnWriteArrayList<>();

  private Work ending(String what, Session own, MessageProducer producer) {
    return switch (what) {
      case "commit" -> own::commit;
      case "rollback" -> own::rollback;
      case "producer" -> producer::close;
      case "session" -> own::close;
      default -> connection::close;
    };
  }

  @Test
  void callbacksComeInOrderOnAnotherThreadAndMessagesKeepTheirOrder() throws Exception {
    Thread sender = Thread.currentThread();
    CompletionListener listener =
        onCompletion(
            message -> {
              assertThat(Thread.currentThread()).isNotSameAs(sender);
              assertThat(message.getJMSMessageID()).startsWith("ID:");
              completed.add(message.getBody(String.class));
            });
    List<String> all = IntStream.range(0, 300).mapToObj(i -> "m" + i).toList();
    List<String> asynchronous = new ArrayList<>();
    try (MessageProducer producer = session.createProducer(queue)) {
      for (int i = 0; i < all.size(); i++) {
        Message message = session.createTextMessage(all.get(i));
        if (i % 7 == 0) {
          producer.send(message);
        } else {
          producer.send(message, listener);
          asynchronous.add(all.get(i));
        }
      }
    }

    assertThat(completed).isEqualTo(asynchronous);
    assertThat(drain(queue)).isEqualTo(all);
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "rollback", "producer", "session", "connection"})
  void endingWaitsForEveryCallback(String what) throws Exception {
    Gate gate = gate();
    Session own = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = own.createProducer(queue);
    CompletionListener listener =
        onCompletion(
            message -> {
              gate.pass();
              completed.add(message.getBody(String.class));
            });
    producer.send(own.createTextMessage("a"), listener);
    producer.send(own.createTextMessage("b"), listener);

    Background<Boolean> end = inBackground(ending(what, own, producer)).blocks();
    assertThat(drain(queue)).isEmpty();
    gate.open();
    end.result();

    assertThat(completed).containsExactly("a", "b");
    assertThat(drain(queue)).hasSize(what.equals("commit") ? 2 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "rollback", "producer", "session", "connection"})
  void aCallbackIsRefusedWhatWouldWaitForItself(String what) throws Exception {
    Session own = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = own.createProducer(queue);
    producer.send(
        own.createTextMessage("a"),
        onCompletion(
            message ->
                assertThatThrownBy(ending(what, own, producer)::run)
                    .isInstanceOf(IllegalStateException.class)));
    own.commit();

    assertThat(drain(queue)).containsExactly("a");
  }

  @Test
  void aSendThatThrowsGetsNoCallback() throws Exception {
    TemporaryQueue gone = session.createTemporaryQueue();
    gone.delete();
    CompletionListener listener = onCompletion(message -> completed.add("called"));
    try (MessageProducer producer = session.createProducer(null)) {
      assertThatThrownBy(() -> producer.send(gone, session.createMessage(), listener))
          .isInstanceOf(InvalidDestinationException.class);
    }

    assertThat(completed).isEmpty();
  }

  @Test
  void aCallbackThatThrowsDoesNotHoldUpTheNext() throws Exception {
    CompletionListener throwing =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            completed.add("completion");
            throw new ArithmeticException("thrown on purpose");
          }

          @Override
          public void onException(Message message, Exception exception) {
            completed.add("exception");
          }
        };
    try (MessageProducer producer = session.createProducer(queue)) {
      producer.send(session.createMessage(), throwing);
      producer.send(session.createMessage(), throwing);
    }

    assertThat(completed).containsExactly("completion", "completion");
  }

  @Test
  void closeEndsAChainOfCallbacksThatEachSendAgain() throws Exception {
    Session own = connection.createSession();
    MessageProducer producer = own.createProducer(topic);
    CompletableFuture<JMSException> refusal = new CompletableFuture<>();
    AtomicReference<CompletionListener> chain = new AtomicReference<>();
    chain.set(
        onCompletion(
            message -> {
              try {
                producer.send(message, chain.get());
              } catch (JMSException e) {
                refusal.complete(e);
              }
            }));
    producer.send(own.createMessage(), chain.get());

    inBackground(own::close).result();

    assertThat(refusal.getNow(null)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aSenderCannotRunFarAheadOfItsCallbacks() throws Exception {
    Gate gate = gate();
    Session own = connection.createSession();
    MessageProducer producer = own.createProducer(topic);
    CompletionListener listener = onCompletion(message -> gate.pass());
    String megabyte = "x".repeat(1 << 20);
    AtomicInteger sent = new AtomicInteger();
    Background<Boolean> sender =
        inBackground(
            () -> {
              for (; sent.get() < 20; sent.incrementAndGet()) {
                producer.send(own.createTextMessage(megabyte), listener);
              }
            });
    until(() -> assertThat(sent).hasValue(8));
    sender.blocks();
    gate.open();

    assertThat(sender.result()).isTrue();
  }
}
