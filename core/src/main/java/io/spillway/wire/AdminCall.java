package io.spillway.wire;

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
import io.spillway.config.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The admin calls of the protocol. Each row gives a call's name on the wire, the type of its result
 * (an array stands for a list), and how the server reads its arguments and makes the call. A result
 * can be larger than a frame's head may be, so it travels as a second head, in the reply's payload.
 */
@SuppressWarnings("ImmutableEnumChecker") // The handlers hold no state.
public enum AdminCall {
  PROBLEM("problem", String.class, (admin, in) -> admin.problem()),
  OVERVIEW("overview", Overview.class, (admin, in) -> admin.overview()),
  QUEUES("queues", QueuePage.class, (admin, in) -> admin.queues(argument(in, QueueQuery.class))),
  QUEUE("queue", QueueInfo.class, (admin, in) -> admin.queue(queue(in))),
  TOTALS("totals", QueueTotals.class, (admin, in) -> admin.totals()),
  FAILURE_QUEUES("failureQueues", QueuePage.class, (admin, in) -> admin.failureQueues()),
  IO_MANAGERS("ioManagers", IoManagerInfo[].class, (admin, in) -> admin.ioManagers()),
  TOPICS("topics", TopicInfo[].class, (admin, in) -> admin.topics()),
  CONNECTIONS("connections", ConnectionInfo[].class, (admin, in) -> admin.connections()),
  CONSUMERS("consumers", ConsumerInfo[].class, (admin, in) -> admin.consumers()),
  TRANSACTIONS("transactions", TransactionInfo[].class, (admin, in) -> admin.transactions()),
  BROWSE(
      "browse",
      MessagePage.class,
      (admin, in) -> admin.browse(queue(in), in.readText(), in.readText(), in.readInt())),
  FIND("find", MessageInfo.class, (admin, in) -> admin.find(queue(in), which(in))),
  HOLDERS(
      "holders",
      Holder[].class,
      (admin, in) -> admin.holders(queue(in), in.readText(), in.readInt())),
  FIND_HELD("findHeld", MessageInfo.class, (admin, in) -> admin.findHeld(queue(in), in.readText())),
  DEAD_LETTERS(
      "deadLetters",
      DeadLetterPage.class,
      (admin, in) -> admin.deadLetters(queue(in), in.readText())),
  SEND("send", Sent.class, (admin, in) -> admin.send(argument(in, Draft.class))),
  PREVIEW_PURGE(
      "previewPurge", Preview.class, (admin, in) -> admin.previewPurge(queue(in), which(in))),
  PREVIEW_MOVE(
      "previewMove",
      Preview.class,
      (admin, in) -> admin.previewMove(queue(in), which(in), in.readText())),
  PREVIEW_RETRY(
      "previewRetry", Preview.class, (admin, in) -> admin.previewRetry(queue(in), which(in))),
  PAUSE("pause", (admin, in) -> admin.pause(queue(in))),
  RESUME("resume", (admin, in) -> admin.resume(queue(in))),
  PURGE("purge", Outcome.class, (admin, in) -> admin.purge(queue(in), which(in))),
  DELETE("delete", (admin, in) -> admin.delete(queue(in))),
  DELETE_IF_AT_MOST(
      "deleteIfAtMost", (admin, in) -> admin.deleteIfAtMost(queue(in), in.readLong())),
  MOVE("move", Outcome.class, (admin, in) -> admin.move(queue(in), which(in), in.readText())),
  RETRY("retry", Outcome.class, (admin, in) -> admin.retry(queue(in), which(in))),
  JOBS(
      "jobs",
      MessagePage.class,
      (admin, in) -> admin.jobs(in.readText(), in.readText(), in.readInt())),
  COUNT_JOBS("countJobs", long.class, (admin, in) -> admin.countJobs(in.readText())),
  CANCEL_JOBS("cancelJobs", Outcome.class, (admin, in) -> admin.cancelJobs(in.readText())),
  CLOSE_CONNECTION("closeConnection", (admin, in) -> admin.closeConnection(in.readLong())),
  DECIDE("decide", (admin, in) -> admin.decide(in.readText(), in.readFlag())),
  FORGET("forget", (admin, in) -> admin.forget(in.readText())),
  BACKUP("backup", Backup.class, (admin, in) -> admin.makeBackup(in.readText()));

  private static final AdminValues ARGUMENTS = new AdminValues(0);

  /**
   * These results take heap in proportion to the number of queues, connections or messages, so only
   * a few of each type are built at once, however many connections ask.
   */
  private static final Map<Class<?>, Semaphore> PERMITS =
      Map.of(
          QueuePage.class, new Semaphore(1, true),
          List.class, new Semaphore(1, true),
          MessagePage.class, new Semaphore(2, true),
          QueueInfo.class, new Semaphore(4, true),
          Overview.class, new Semaphore(4, true));

  private final String wireName;
  private final Class<?> resultType;
  private final BiFunction<BrokerAdmin, Frame, @Nullable Object> handler;

  AdminCall(
      String wireName,
      Class<?> resultType,
      BiFunction<BrokerAdmin, Frame, @Nullable Object> handler) {
    this.wireName = wireName;
    this.resultType = resultType;
    this.handler = handler;
  }

  AdminCall(String wireName, BiConsumer<BrokerAdmin, Frame> action) {
    this(
        wireName,
        void.class,
        (admin, in) -> {
          action.accept(admin, in);
          return null;
        });
  }

  /** Returns the call that a request names, or null if there is none. The request stays unread. */
  public static @Nullable AdminCall of(Frame request) {
    String name = request.peekText();
    return Arrays.stream(values()).filter(row -> row.wireName.equals(name)).findAny().orElse(null);
  }

  /** Tells whether the result can be megabytes in size. */
  public boolean isListing() {
    return resultType.isArray()
        || resultType == MessagePage.class
        || resultType == QueuePage.class
        || resultType == MessageInfo.class
        || resultType == DeadLetterPage.class;
  }

  /** Tells whether the call may read or write a whole backlog, or wait for another connection. */
  public boolean mayRunLong() {
    return switch (this) {
      case BROWSE, FIND, PURGE, DELETE, JOBS, CANCEL_JOBS, CLOSE_CONNECTION, DECIDE -> true;
      case HOLDERS, FIND_HELD, DEAD_LETTERS, SEND, DELETE_IF_AT_MOST, COUNT_JOBS -> true;
      case PREVIEW_PURGE, PREVIEW_MOVE, PREVIEW_RETRY -> true;
      default -> isTransfer();
    };
  }

  /** Tells whether the call goes at the pace of its target: another queue, or a disk. */
  public boolean isTransfer() {
    return this == MOVE || this == RETRY || this == BACKUP;
  }

  /** Builds the client's request. The arguments must be those that the call's row reads. */
  public FrameWriter request(Object... arguments) {
    var request = new FrameWriter(Op.ADMIN, 0).putText(wireName);
    for (Object argument : arguments) {
      ARGUMENTS.write(request, argument);
    }
    for (int edition = 1; edition <= AdminValues.LATEST_EDITION; edition++) {
      request.putFlag(true);
    }
    return request;
  }

  /**
   * Returns the result in a reply, or throws the refusal in it. A void call gives a placeholder.
   */
  public Object result(Frame reply) {
    var in = new Frame(reply.payload());
    if (!in.readFlag()) {
      throw new AdminException(in.readChoice(AdminException.Reason.class), in.readText());
    }
    return resultType == void.class ? this : new AdminValues(in.session()).read(in, resultType);
  }

  /** Makes the call that a request asks for, and returns the payload of the reply. */
  public static byte[] serve(Frame request, BrokerAdmin admin) {
    AdminCall call = of(request);
    String name = request.readText();
    try {
      if (call == null) {
        throw new AdminException(
            AdminException.Reason.BAD_REQUEST,
            "This broker has no admin call %s. It may be older than its client."
                .formatted(Printable.quote(name)));
      }
      return call.run(request, admin);
    } catch (AdminException e) {
      var refusal = new FrameWriter(Op.REPLY, 0).putFlag(false).putChoice(e.reason());
      return payloadOf(refusal.putText(String.valueOf(e.getMessage())));
    }
  }

  private byte[] run(Frame request, BrokerAdmin admin) {
    // Holders are as large as a page of messages, and as slow to get.
    Class<?> kind = this == HOLDERS ? MessagePage.class : resultType;
    Semaphore permits = PERMITS.get(kind.isArray() ? List.class : kind);
    if (permits != null) {
      permits.acquireUninterruptibly();
    }
    try {
      Object result = handler.apply(admin, request);
      int edition = 0;
      while (edition < AdminValues.LATEST_EDITION && request.readOptionalFlag()) {
        edition++;
      }
      var out = new FrameWriter(Op.REPLY, edition).putFlag(true);
      if (result != null) {
        new AdminValues(edition).write(out, result);
      }
      return payloadOf(out);
    } finally {
      if (permits != null) {
        permits.release();
      }
    }
  }

  private static byte[] payloadOf(FrameWriter out) {
    return Arrays.copyOfRange(out.head(), Protocol.LENGTHS_BYTES, out.headLength());
  }

  private static QueueRef queue(Frame in) {
    return argument(in, QueueRef.class);
  }

  private static Selection which(Frame in) {
    return argument(in, Selection.class);
  }

  private static <T> T argument(Frame in, Class<T> type) {
    return type.cast(ARGUMENTS.read(in, type));
  }
}
