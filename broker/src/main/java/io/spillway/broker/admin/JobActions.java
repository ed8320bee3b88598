package io.spillway.broker.admin;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.broker.destination.User;
import io.spillway.broker.schedule.JobScheduler;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import java.util.function.Predicate;

/**
 * What an operator does to scheduled jobs. A user sees only those whose destinations it manages.
 */
record JobActions(JobScheduler scheduler, QueueActions jobs, SendRoutes routes, User user) {
  MessagePage list(String selector, String from, int limit) {
    return scheduler.betweenFirings(() -> jobs.browse(selector, from, limit, this::isManaged));
  }

  Outcome cancel(String selector) {
    Selector compiled = QueueActions.compile(selector);
    Predicate<EncodedMessage> unwanted =
        job -> (compiled == null || compiled.matches(job, 1)) && isManaged(job);
    JobScheduler.Cancellation cancellation = scheduler.cancelWhenDue(unwanted);
    Outcome found;
    try (cancellation) {
      found = jobs.purge(selector, this::isManaged);
    }
    return Outcome.of(found.messages() + cancellation.caught());
  }

  /** Counts a page at a time, so that jobs go on firing in between. */
  long count(String selector) {
    long count = 0;
    String from = "";
    do {
      MessagePage page = list(selector, from, BrokerAdmin.MAX_PAGE);
      count += page.messages().size();
      from = page.next();
    } while (!from.isEmpty());
    return count;
  }

  private boolean isManaged(EncodedMessage job) {
    if (user.rights().allow(Right.MANAGE, Rights.EVERYTHING)) {
      return true;
    }
    try {
      return routes.membersOf(job.destination()).stream()
          .map(JobActions::describe)
          .allMatch(user::manages);
    } catch (BrokerException e) {
      return false; // Its destination's name has ceased to mean anything.
    }
  }

  private static QueueDescription describe(Address address) {
    QueueInfo.Kind named = address.isQueue() ? QueueInfo.Kind.QUEUE : QueueInfo.Kind.SUBSCRIPTION;
    return QueueDescription.of(
        address.isTemporary() ? QueueInfo.Kind.TEMPORARY : named, address.name());
  }
}
