package io.spillway.benchmarks.load;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The traffic of a {@link Flow} on one queue, over STOMP. Each connection is owned by one thread.
 */
final class StompTraffic {
  /** Each broker takes the headers that it knows, and the prefetch is the same in both forms. */
  private static final String SUBSCRIBE =
      """
      SUBSCRIBE
      id:1
      destination:/queue/flow
      subscription-type:ANYCAST
      activemq.prefetchSize:1000
      consumer-window-size:%d
      ack:%s
      receipt:1
      """;

  private static final String SEND =
      "SEND\ndestination:/queue/flow\ndestination-type:ANYCAST\npersistent:true\n";

  private static final int RECEIVE_MILLIS = 100;

  private final FlowSettings settings;
  private final int port;
  private final LoadThreads threads;
  private final DeliveryCheck check;
  private final NumberedMessages numbered;

  StompTraffic(FlowSettings settings, int port, LoadThreads threads, DeliveryCheck check) {
    this.settings = settings;
    this.port = port;
    this.threads = threads;
    this.check = check;
    this.numbered = new NumberedMessages(settings.bodyBytes());
  }

  void start(Producers producers) throws IOException {
    for (int i = 0; i < settings.consumers(); i++) {
      var connection = new StompConnection(port);
      connection.write(
          SUBSCRIBE.formatted(
              1000 * settings.bodyBytes(), settings.isTransacted() ? "client" : "auto"));
      connection.awaitAnswer();
      threads.start("consumer-" + i, () -> consume(connection));
    }
    for (int i = 0; i < settings.producers(); i++) {
      var sender = new StompSender(new StompConnection(port));
      producers.start(sender::send, settings.isTransacted() ? sender::commit : () -> {});
    }
  }

  /** Waits for the receipt of each send, or of each commit. */
  private final class StompSender {
    private final StompConnection connection;
    private long commits;
    private boolean hasBegun;

    StompSender(StompConnection connection) {
      this.connection = connection;
    }

    void send(long number) {
      if (!settings.isTransacted()) {
        write("receipt:1", number);
        connection.awaitAnswer();
        return;
      }
      if (!hasBegun) {
        hasBegun = true;
        connection.write("BEGIN\ntransaction:" + commits + "\n");
      }
      write("transaction:" + commits, number);
    }

    private void write(String header, long number) {
      byte[] body = numbered.body(number);
      connection.write(
          SEND
              + header
              + "\nnumber:"
              + number
              + "\ndepot:north\nfragile:"
              + (number % 5 == 0)
              + "\ncontent-length:"
              + body.length
              + "\n",
          body);
    }

    void commit() {
      hasBegun = false;
      connection.write("COMMIT\ntransaction:" + commits++ + "\nreceipt:1\n");
      connection.awaitAnswer();
    }
  }

  /** A batch that has been acknowledged counts once its commit has its receipt. */
  private void consume(StompConnection connection) {
    Deque<Runnable> uncommitted = new ArrayDeque<>();
    for (long batch = 0; ; batch++) {
      int count = 0;
      long hashes = 0;
      String lastAck = "";
      while (count < (settings.isTransacted() ? FlowSettings.PER_COMMIT : 1)) {
        StompConnection.Frame frame = connection.read(RECEIVE_MILLIS);
        if (frame == null) {
          break;
        } else if (frame.is("RECEIPT")) {
          uncommitted.remove().run();
        } else {
          count++;
          long number = Long.parseLong(frame.header("number"));
          byte[] body = connection.bodyOf(frame);
          numbered.checkBody(number, body, body.length);
          hashes += DeliveryCheck.hash(number);
          lastAck = frame.header("ack");
        }
      }
      if (count > 0 && settings.isTransacted()) {
        String transaction = "transaction:" + batch + "\n";
        connection.write("BEGIN\n" + transaction);
        connection.write("ACK\nid:" + lastAck + "\n" + transaction);
        connection.write("COMMIT\nreceipt:1\n" + transaction);
        uncommitted.add(counting(count, hashes));
      } else {
        check.received(count, hashes);
      }
    }
  }

  private Runnable counting(int count, long hashes) {
    return () -> check.received(count, hashes);
  }
}
