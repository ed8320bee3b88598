package io.spillway.remote;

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
import io.spillway.link.AdminErrors;
import io.spillway.link.BrokerLink;
import io.spillway.wire.AdminCall;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The admin interface of a remote broker, on a connection of its own. A call whose reply is lost is
 * never repeated, since a second purge could remove other messages.
 */
final class RemoteAdmin implements BrokerAdmin {
  private final BrokerLink link;
  private final AtomicBoolean closed = new AtomicBoolean();

  RemoteAdmin(BrokerLink link) {
    this.link = link;
  }

  @Override
  public String problem() {
    return call(AdminCall.PROBLEM);
  }

  @Override
  public Overview overview() {
    return call(AdminCall.OVERVIEW);
  }

  @Override
  public QueuePage queues(QueueQuery query) {
    return call(AdminCall.QUEUES, query);
  }

  @Override
  public QueueInfo queue(QueueRef queue) {
    return call(AdminCall.QUEUE, queue);
  }

  @Override
  public QueueTotals totals() {
    return call(AdminCall.TOTALS);
  }

  @Override
  public QueuePage failureQueues() {
    return call(AdminCall.FAILURE_QUEUES);
  }

  @Override
  public List<IoManagerInfo> ioManagers() {
    return call(AdminCall.IO_MANAGERS);
  }

  @Override
  public List<TopicInfo> topics() {
    return call(AdminCall.TOPICS);
  }

  @Override
  public List<ConnectionInfo> connections() {
    return call(AdminCall.CONNECTIONS);
  }

  @Override
  public List<ConsumerInfo> consumers() {
    return call(AdminCall.CONSUMERS);
  }

  @Override
  public List<TransactionInfo> transactions() {
    return call(AdminCall.TRANSACTIONS);
  }

  @Override
  public MessagePage browse(QueueRef queue, String selector, String from, int limit) {
    return call(AdminCall.BROWSE, queue, selector, from, limit);
  }

  @Override
  public MessageInfo find(QueueRef queue, Selection which) {
    return call(AdminCall.FIND, queue, which);
  }

  @Override
  public List<Holder> holders(QueueRef queue, String holderId, int limit) {
    return call(AdminCall.HOLDERS, queue, holderId, limit);
  }

  @Override
  public MessageInfo findHeld(QueueRef queue, String position) {
    return call(AdminCall.FIND_HELD, queue, position);
  }

  @Override
  public DeadLetterPage deadLetters(QueueRef queue, String from) {
    return call(AdminCall.DEAD_LETTERS, queue, from);
  }

  @Override
  public Sent send(Draft message) {
    return call(AdminCall.SEND, message);
  }

  @Override
  public Preview previewPurge(QueueRef queue, Selection which) {
    return call(AdminCall.PREVIEW_PURGE, queue, which);
  }

  @Override
  public Preview previewMove(QueueRef queue, Selection which, String toQueue) {
    return call(AdminCall.PREVIEW_MOVE, queue, which, toQueue);
  }

  @Override
  public Preview previewRetry(QueueRef queue, Selection which) {
    return call(AdminCall.PREVIEW_RETRY, queue, which);
  }

  @Override
  public void pause(QueueRef queue) {
    call(AdminCall.PAUSE, queue);
  }

  @Override
  public void resume(QueueRef queue) {
    call(AdminCall.RESUME, queue);
  }

  @Override
  public Outcome purge(QueueRef queue, Selection which) {
    return call(AdminCall.PURGE, queue, which);
  }

  @Override
  public void delete(QueueRef queue) {
    call(AdminCall.DELETE, queue);
  }

  @Override
  public void deleteIfAtMost(QueueRef queue, long messages) {
    call(AdminCall.DELETE_IF_AT_MOST, queue, messages);
  }

  @Override
  public Outcome move(QueueRef queue, Selection which, String toQueue) {
    return call(AdminCall.MOVE, queue, which, toQueue);
  }

  @Override
  public Outcome retry(QueueRef queue, Selection which) {
    return call(AdminCall.RETRY, queue, which);
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return call(AdminCall.JOBS, selector, from, limit);
  }

  @Override
  public long countJobs(String selector) {
    return call(AdminCall.COUNT_JOBS, selector);
  }

  @Override
  public Outcome cancelJobs(String selector) {
    return call(AdminCall.CANCEL_JOBS, selector);
  }

  @Override
  public void closeConnection(long connectionId) {
    call(AdminCall.CLOSE_CONNECTION, connectionId);
  }

  @Override
  public void decide(String xid, boolean commit) {
    call(AdminCall.DECIDE, xid, commit);
  }

  @Override
  public void forget(String xid) {
    call(AdminCall.FORGET, xid);
  }

  @Override
  public Backup makeBackup(String directory) {
    return call(AdminCall.BACKUP, directory);
  }

  @Override
  public void close() {
    try {
      if (closed.compareAndSet(false, true)) {
        ClientTransport.runUnlessLost(link::close);
      }
    } catch (RuntimeException e) {
      throw AdminErrors.from(e);
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The call's row gives the type.
  private <T> T call(AdminCall call, Object... arguments) {
    if (closed.get()) {
      throw AdminErrors.closed();
    }
    try {
      RemoteLink current =
          link instanceof FailoverLink failover ? failover.await(closed::get) : (RemoteLink) link;
      return (T) call.result(current.transport().call(call.request(arguments)));
    } catch (RuntimeException e) {
      throw AdminErrors.from(e);
    }
  }

  @Override
  public String toString() {
    return "BrokerAdmin[remote]";
  }
}
