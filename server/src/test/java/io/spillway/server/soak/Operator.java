package io.spillway.server.soak;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import java.util.List;
import java.util.SplittableRandom;

/** Does what operators do, under the traffic. */
final class Operator extends Worker {
  private static final String RETRIED =
      "JMS_Spillway_OriginalSubscription IS NOT NULL"
          + " OR JMS_Spillway_OriginalQueue NOT IN ('grouped', 'exclusive')";

  Operator(Workload workload, SplittableRandom random) {
    super(workload, random);
  }

  @Override
  void episode() throws InterruptedException {
    try (BrokerAdmin admin = workload.admin()) {
      QueueRef queue = QueueRef.named(oneOf(SoakMessages.WORK_QUEUES));
      switch (random.nextInt(9)) {
        case 0 -> survey(admin);
        case 1 -> search(admin, queue);
        case 2 -> search(admin, QueueRef.named(oneOf(SoakMessages.LARGE_QUEUES)));
        case 3 -> {
          admin.pause(queue);
          workload.pause(random.nextInt(1000));
          admin.resume(queue);
        }
        case 4 -> {
          String target = queue.name().equals("work.0") ? "work.2" : "work.0";
          Selection some = Selection.matching("kind = 'mail'").atMost(between(1, 20_000));
          new Event.Tally("moved", admin.move(queue, some, target).messages()).report();
        }
        case 5 -> {
          Selection some = Selection.matching(RETRIED).atMost(between(1, 20_000));
          new Event.Tally("retried", admin.retry(QueueRef.named("DLQ"), some).messages()).report();
        }
        case 6 -> admin.purge(QueueRef.named("scratch"), Selection.matching("id % 3 <> 0"));
        case 7 -> admin.delete(QueueRef.named("scratch"));
        default -> closeAConnection(admin);
      }
      new Event.Tally("admin operations", 1).report();
    }
  }

  private static void survey(BrokerAdmin admin) {
    for (QueueInfo queue : admin.queues(QueueQuery.deepest(QueueQuery.MAX_LIMIT)).queues()) {
      if (queue.paused()) {
        admin.resume(queue.ref());
      }
    }
    admin.topics();
    admin.consumers();
    admin.transactions();
  }

  private void search(BrokerAdmin admin, QueueRef queue) {
    List<MessageInfo> page =
        admin.browse(queue, oneOf(List.of("", "kind = 'sms'")), "", between(1, 1000)).messages();
    if (!page.isEmpty()) {
      admin.find(queue, Selection.withId(oneOf(page).messageId()));
    }
  }

  private void closeAConnection(BrokerAdmin admin) {
    List<ConnectionInfo> connections = admin.connections();
    if (!connections.isEmpty() && oneIn(4)) {
      new Event.LinkCut().report();
      try {
        admin.closeConnection(oneOf(connections).id());
      } finally {
        new Event.LinkCut().report();
      }
    }
  }
}
