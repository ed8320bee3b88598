package io.spillway.server.soak;

import io.spillway.server.StompClient;
import io.spillway.server.StompClient.Frame;
import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Sends to the work queues and consumes from them over STOMP, beside the other workers. */
final class StompWorker extends Worker {
  private static final String IN_TRANSACTION = "transaction:t";

  private final int port;

  StompWorker(Workload workload, int port, SplittableRandom random) {
    super(workload, random);
    this.port = port;
  }

  @Override
  void episode() throws JMSException, InterruptedException {
    try (var client = new StompClient(port)) {
      require(client.logIn("accept-version:" + oneOf(List.of("1.1", "1.2"))));
      if (oneIn(3)) {
        sendEach(client);
      } else {
        transact(client);
      }
      if (!oneIn(3)) {
        require(client.ask("DISCONNECT", ""));
      }
    } catch (IOException e) {
      new Event.Tally("calls that lost their link", 1).report();
    }
  }

  /** STOMP has no codes, so its errors are judged by their words. */
  private static void require(Frame answer) throws JMSException {
    if (answer.command().equals("ERROR")) {
      throw answer.text().contains("sendTimeout")
          ? new ResourceAllocationException(answer.text())
          : new JMSException(answer.text());
    }
  }

  private void sendEach(StompClient client) throws IOException, JMSException {
    for (int left = between(1, 200); left > 0; left--) {
      var unit = new UnitOfWork(workload);
      long id = compose(unit);
      unit.attempt();
      conclude(unit, send(client, id));
    }
  }

  private void transact(StompClient client) throws IOException, JMSException, InterruptedException {
    String source = oneOf(SoakMessages.WORK_QUEUES);
    // The client keeps its whole prefetch in the heap, and some of the messages have a megabyte.
    require(
        client.ask(
            "SUBSCRIBE",
            "",
            "id:s",
            "destination:/queue/" + source,
            "ack:" + oneOf(List.of("client", "client-individual")),
            "activemq.prefetchSize:" + between(1, 5)));
    List<Frame> held = new ArrayList<>();
    for (int left = between(1, 30); left > 0 && workload.pause(10); left--) {
      var unit = new UnitOfWork(workload);
      require(client.ask("BEGIN", "", IN_TRANSACTION));
      held.addAll(client.takeSetAside());
      for (Frame message : held) {
        require(message);
        unit.received().add(SoakMessages.check(message));
        client.write(
            "ACK",
            "",
            "id:" + message.header("ack"),
            "subscription:s",
            "message-id:" + message.header("message-id"),
            IN_TRANSACTION);
      }
      require(send(client, compose(unit), IN_TRANSACTION));
      if (oneIn(6)) {
        require(client.ask("ABORT", "", IN_TRANSACTION));
        return;
      }
      unit.attempt();
      conclude(unit, client.ask("COMMIT", "", IN_TRANSACTION));
      held.clear();
    }
  }

  private long compose(UnitOfWork unit) {
    long id = workload.nextId();
    unit.sent().add(new Sent(new Copy(id, ""), true, false));
    return id;
  }

  private Frame send(StompClient client, long id, String... more) throws IOException {
    int words = between(5, oneIn(10) ? 20_000 : 200);
    Stream<String> headers =
        Stream.of(
            "destination:/queue/" + oneOf(SoakMessages.WORK_QUEUES),
            "persistent:true",
            "id:" + id,
            "words:" + words,
            "kind:" + SoakMessages.kind(id),
            "correlation-id:c" + id % 100);
    return client.ask(
        "SEND",
        SoakMessages.word(id).repeat(words),
        Stream.concat(headers, Stream.of(more)).toArray(String[]::new));
  }

  /** A unit that is refused stays in doubt, and the ledger learns its outcome from its messages. */
  private static void conclude(UnitOfWork unit, Frame answer) throws JMSException {
    require(answer);
    unit.conclude(true);
    new Event.Tally("sends and commits over STOMP", 1).report();
  }
}
