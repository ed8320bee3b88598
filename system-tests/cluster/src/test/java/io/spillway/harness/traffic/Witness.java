package io.spillway.harness.traffic;

import io.spillway.harness.traffic.Client.Send;
import io.spillway.harness.traffic.Role.Library;
import io.spillway.harness.traffic.Role.Mode;
import jakarta.jms.JMSException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;

/**
 * A consumer that stays with a leader while that is deposed, and then asks it for messages that its
 * successor has already delivered. Only the lease keeps the old leader from answering.
 */
public final class Witness implements AutoCloseable {
  static final String QUEUE = "witnessed";

  /** Classic's client, since it can be made to wait for a silent server. */
  private static final Role ROLE =
      new Role("witness", Library.CLASSIC, Mode.TRANSACTED, QUEUE, null);

  private static final Role HELPER =
      new Role("witness-helper", Library.SPILLWAY, Mode.TRANSACTED, QUEUE, QUEUE);
  private static final int MESSAGES = 5;

  private final Traffic traffic;
  private final Client client;

  public Witness(Traffic traffic, String leaderUrl) throws JMSException {
    this.traffic = traffic;
    this.client =
        traffic.connect(
            ROLE,
            leaderUrl
                + "?jms.prefetchPolicy.all=0&jms.closeTimeout=1000&wireFormat.maxInactivityDuration=0");
  }

  /**
   * Leaves messages that have been delivered once. They lie behind the delivery horizon, so the
   * leader needs no commit to deliver them again.
   */
  public void leaveMessages() throws JMSException, XAException {
    try (Client helper = traffic.connect(HELPER)) {
      helper.perform(0, Collections.nCopies(MESSAGES, new Send(10, 0)), true);
      helper.perform(MESSAGES, List.of(), false);
    }
    client.perform(1, List.of(), true);
  }

  public void consumeThemAt(List<String> otherUrls) throws JMSException, XAException {
    traffic.drain(QUEUE, otherUrls);
  }

  /** Asks the old leader, and describes its answer. What it delivers goes into the history. */
  public CompletableFuture<String> askAgain() {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return client.perform(1, List.of(), false).received().toString();
          } catch (JMSException | XAException e) {
            return e.toString();
          }
        },
        task -> new Thread(task, "witness").start());
  }

  @Override
  public void close() {
    client.close();
  }
}
