package io.spillway.broker.admin;

import io.spillway.admin.AdminException;
import io.spillway.admin.Backup;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.DeadLetterPage;
import io.spillway.admin.Draft;
import io.spillway.admin.Holder;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.Preview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.QueueTotals;
import io.spillway.admin.Selection;
import io.spillway.admin.Sent;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.audit.Audit.Result;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.config.Printable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Records one user's admin calls in the audit log: each change, each look at messages, and each
 * refusal. Figures are read too often to be worth a line.
 */
record AuditedAdmin(BrokerAdmin admin, Actor actor, Audit audit, QueueRegistry registry)
    implements BrokerAdmin {
  @Override
  public String problem() {
    return admin.problem();
  }

  @Override
  public Overview overview() {
    return figures("overview", admin::overview);
  }

  @Override
  public List<IoManagerInfo> ioManagers() {
    return figures("io-managers", admin::ioManagers);
  }

  @Override
  public QueuePage queues(QueueQuery query) {
    return figures("queues", () -> admin.queues(query));
  }

  @Override
  public QueueInfo queue(QueueRef queue) {
    return figures(nameOf(queue), () -> admin.queue(queue));
  }

  @Override
  public QueueTotals totals() {
    return figures("totals", admin::totals);
  }

  @Override
  public QueuePage failureQueues() {
    return figures("failure-queues", admin::failureQueues);
  }

  @Override
  public List<TopicInfo> topics() {
    return figures("topics", admin::topics);
  }

  @Override
  public List<ConnectionInfo> connections() {
    return figures("connections", admin::connections);
  }

  @Override
  public List<ConsumerInfo> consumers() {
    return figures("consumers", admin::consumers);
  }

  @Override
  public List<TransactionInfo> transactions() {
    return figures("transactions", admin::transactions);
  }

  @Override
  public MessagePage browse(QueueRef queue, String selector, String from, int limit) {
    return read(
        "messages", nameOf(queue), selector, () -> admin.browse(queue, selector, from, limit));
  }

  @Override
  public MessageInfo find(QueueRef queue, Selection which) {
    return read("find", nameOf(queue), describe(which), () -> admin.find(queue, which));
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return read("jobs", "", selector, () -> admin.jobs(selector, from, limit));
  }

  @Override
  public long countJobs(String selector) {
    return read(
        "preview",
        "",
        "cancel-jobs " + describe(Selection.matching(selector)),
        () -> admin.countJobs(selector));
  }

  @Override
  public List<Holder> holders(QueueRef queue, String holderId, int limit) {
    return read("held", nameOf(queue), holderId, () -> admin.holders(queue, holderId, limit));
  }

  @Override
  public MessageInfo findHeld(QueueRef queue, String position) {
    return read("held", nameOf(queue), position, () -> admin.findHeld(queue, position));
  }

  @Override
  public DeadLetterPage deadLetters(QueueRef queue, String from) {
    return read("dead-letters", nameOf(queue), "", () -> admin.deadLetters(queue, from));
  }

  @Override
  public Preview previewPurge(QueueRef queue, Selection which) {
    String request = "purge " + describe(which);
    return read("preview", nameOf(queue), request, () -> admin.previewPurge(queue, which));
  }

  @Override
  public Preview previewMove(QueueRef queue, Selection which, String toQueue) {
    String request = "move " + describe(which) + " to " + Printable.quote(toQueue);
    return read("preview", nameOf(queue), request, () -> admin.previewMove(queue, which, toQueue));
  }

  @Override
  public Preview previewRetry(QueueRef queue, Selection which) {
    String request = "retry " + describe(which);
    return read("preview", nameOf(queue), request, () -> admin.previewRetry(queue, which));
  }

  @Override
  public Sent send(Draft message) {
    return change("send", message.destination(), () -> admin.send(message), Sent::messageId);
  }

  @Override
  public void pause(QueueRef queue) {
    change("pause", nameOf(queue), () -> admin.pause(queue));
  }

  @Override
  public void resume(QueueRef queue) {
    change("resume", nameOf(queue), () -> admin.resume(queue));
  }

  @Override
  public Outcome purge(QueueRef queue, Selection which) {
    return batch("purge", nameOf(queue), describe(which), () -> admin.purge(queue, which));
  }

  @Override
  public void delete(QueueRef queue) {
    change("delete", nameOf(queue), () -> admin.delete(queue));
  }

  @Override
  public void deleteIfAtMost(QueueRef queue, long messages) {
    change("delete", nameOf(queue), () -> admin.deleteIfAtMost(queue, messages));
  }

  @Override
  public Outcome move(QueueRef queue, Selection which, String toQueue) {
    String request = describe(which) + " to " + Printable.quote(toQueue);
    return batch("move", nameOf(queue), request, () -> admin.move(queue, which, toQueue));
  }

  @Override
  public Outcome retry(QueueRef queue, Selection which) {
    return batch("retry", nameOf(queue), describe(which), () -> admin.retry(queue, which));
  }

  @Override
  public Outcome cancelJobs(String selector) {
    String request = describe(Selection.matching(selector));
    return batch("cancel-jobs", "", request, () -> admin.cancelJobs(selector));
  }

  @Override
  public void closeConnection(long connectionId) {
    change(
        "close-connection", Long.toString(connectionId), () -> admin.closeConnection(connectionId));
  }

  @Override
  public void decide(String xid, boolean commit) {
    change(commit ? "commit" : "rollback", xid, () -> admin.decide(xid, commit));
  }

  @Override
  public void forget(String xid) {
    change("forget", xid, () -> admin.forget(xid));
  }

  @Override
  public Backup makeBackup(String directory) {
    audit.record(actor, "backup", directory, Result.STARTED, "");
    return change("backup", directory, () -> admin.makeBackup(directory), backup -> "");
  }

  @Override
  public void close() {
    admin.close();
  }

  private <T> T figures(String target, Supplier<T> call) {
    try {
      return call.get();
    } catch (AdminException e) {
      if (resultOf(e) == Result.REFUSED) {
        audit.record(actor, "view", target, Result.REFUSED, String.valueOf(e.getMessage()));
      }
      throw e;
    }
  }

  private <T> T read(String action, String target, String request, Supplier<T> call) {
    try {
      T result = call.get();
      audit.record(actor, action, target, Result.DONE, request);
      return result;
    } catch (RuntimeException e) {
      audit.record(actor, action, target, resultOf(e), String.valueOf(e.getMessage()));
      throw e;
    }
  }

  /** A batch can run for hours, and a crash in the middle must not leave it unrecorded. */
  private Outcome batch(String action, String target, String request, Supplier<Outcome> call) {
    audit.record(actor, action, target, Result.STARTED, request);
    return change(
        action,
        target,
        call,
        done ->
            done.messages()
                + " of "
                + request
                + (done.dropped() == 0 ? "" : ", dropping " + done.dropped()));
  }

  private void change(String action, String target, Runnable call) {
    change(
        action,
        target,
        () -> {
          call.run();
          return "";
        },
        nothing -> nothing);
  }

  private <T> T change(String action, String target, Supplier<T> call, Function<T, String> detail) {
    try {
      T result = call.get();
      audit.recordChange(actor, action, target, Result.DONE, detail.apply(result));
      return result;
    } catch (RuntimeException e) {
      audit.recordChange(actor, action, target, resultOf(e), String.valueOf(e.getMessage()));
      throw e;
    }
  }

  private static Result resultOf(RuntimeException failure) {
    return failure instanceof AdminException it && it.reason() == AdminException.Reason.FORBIDDEN
        ? Result.REFUSED
        : Result.FAILED;
  }

  /** An id would mean nothing to a reader once its subscription has been deleted. */
  private String nameOf(QueueRef ref) {
    if (ref.id() == 0) {
      return ref.name();
    }
    MessageQueue queue = registry.find(ref.id());
    return queue == null ? "id " + ref.id() : queue + " (id " + ref.id() + ")";
  }

  private static String describe(Selection which) {
    String position = MessagePositions.withoutAsOf(which.position());
    if (!position.isEmpty()) {
      return "the message at " + position;
    }
    return (which.limit() == Long.MAX_VALUE ? "all" : "the first " + which.limit())
        + (which.selector().isEmpty() ? "" : " where " + which.selector());
  }
}
