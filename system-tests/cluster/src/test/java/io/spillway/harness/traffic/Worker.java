package io.spillway.harness.traffic;

import io.spillway.harness.history.Operation;
import io.spillway.harness.history.Outcome;
import io.spillway.harness.traffic.Client.Send;
import io.spillway.harness.traffic.Role.Library;
import io.spillway.harness.traffic.Role.Mode;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackException;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;

/** Plays one role, with random sizes and rollbacks, until the traffic stops. */
final class Worker implements Callable<Void> {
  private static final int GROUPS = 8;

  private final Role role;
  private final Traffic traffic;
  private final SplittableRandom random;
  private volatile long lastSuccessBeganAt = System.nanoTime();

  Worker(Role role, Traffic traffic, SplittableRandom random) {
    this.role = role;
    this.traffic = traffic;
    this.random = random;
  }

  Role role() {
    return role;
  }

  /** A worker that only receives may have nothing to do, so nothing is asked of it. */
  boolean hasSucceededSince(long nanoTime) {
    return role.to() == null || lastSuccessBeganAt - nanoTime > 0;
  }

  @Override
  public Void call() throws InterruptedException {
    while (traffic.awaitTurn(random)) {
      try (Client client = traffic.connect(role)) {
        do {
          step(client);
        } while (traffic.awaitTurn(random));
      } catch (JMSException | XAException e) {
        traffic.countError(role, e);
      }
    }
    return null;
  }

  private void step(Client client) throws JMSException, XAException {
    long beganAt = System.nanoTime();
    int receives = role.from() == null ? 0 : role.mode() == Mode.AUTO ? 20 : random.nextInt(1, 20);
    try {
      Operation operation = client.perform(receives, sends(), random.nextInt(10) > 0);
      if (operation.outcome() == Outcome.COMMITTED) {
        lastSuccessBeganAt = beganAt;
      }
    } catch (TransactionRolledBackException e) {
      // An application goes on with its session after this, so ours must be in order.
      if (role.library() == Library.CLASSIC) {
        throw e;
      }
      traffic.countError(role, e);
    }
  }

  private List<Send> sends() {
    if (role.to() == null) {
      return List.of();
    }
    if (role.to().equals(Role.LARGE)) {
      return switch (random.nextInt(40)) {
        // Each of these needs several entries of the Raft log.
        case 0 -> List.of(new Send(random.nextInt(1 << 20, 3 << 20), 0));
        case 1 -> Collections.nCopies(80, new Send(15_000, 0));
        default -> List.of(new Send(random.nextInt(10_000, 60_000), 0));
      };
    }
    return Stream.generate(this::smallSend)
        .limit(role.mode() == Mode.AUTO ? 1 : random.nextInt(1, 6))
        .toList();
  }

  private Send smallSend() {
    int group = Role.GROUPED.equals(role.to()) ? 1 + random.nextInt(GROUPS) : 0;
    return new Send(random.nextInt(1, 1000), group);
  }
}
