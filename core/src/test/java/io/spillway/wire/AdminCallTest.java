package io.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Draft;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.admin.TopicInfo;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Pins each admin call's name and the order of its fields, which released clients depend on. */
class AdminCallTest {
  private static final QueueRef QUEUE = QueueRef.named("q");
  private static final Selection WHICH = new Selection("s", "p", 3);

  private record Row(AdminCall call, FrameWriter expected, List<Object> arguments) {
    Row(AdminCall call, FrameWriter expected, Object... arguments) {
      this(call, expected, List.of(arguments));
    }

    @Override
    public String toString() {
      return call.name();
    }
  }

  private final List<Object> invoked = new ArrayList<>();

  private static FrameWriter named(String name) {
    return new FrameWriter(Op.ADMIN, 0).putText(name);
  }

  private static FrameWriter onQueue(String name) {
    return named(name).putText("q").putLong(0);
  }

  private static FrameWriter onSelection(String name) {
    return onQueue(name).putText("s").putText("p").putLong(3);
  }

  static Stream<Row> rows() {
    var query = new QueueQuery("c", Set.of(QueueInfo.Kind.TEMPORARY), QueueQuery.Order.NAME, 4, 5);
    FrameWriter queues = named("queues").putText("c").putInt(1).putChoice(QueueInfo.Kind.TEMPORARY);
    var draft = new Draft("q", false, "t", true, 4, "c", Map.of("n", "1"), Map.of());
    FrameWriter send =
        named("send").putText("q").putFlag(false).putText("t").putFlag(true).putInt(4).putText("c");
    return Stream.of(
        new Row(AdminCall.PROBLEM, named("problem")),
        new Row(AdminCall.OVERVIEW, named("overview")),
        new Row(AdminCall.QUEUES, queues.putChoice(query.order()).putInt(4).putInt(5), query),
        new Row(AdminCall.QUEUE, onQueue("queue"), QUEUE),
        new Row(AdminCall.TOTALS, named("totals")),
        new Row(AdminCall.FAILURE_QUEUES, named("failureQueues")),
        new Row(AdminCall.IO_MANAGERS, named("ioManagers")),
        new Row(AdminCall.TOPICS, named("topics")),
        new Row(AdminCall.CONNECTIONS, named("connections")),
        new Row(AdminCall.CONSUMERS, named("consumers")),
        new Row(AdminCall.TRANSACTIONS, named("transactions")),
        new Row(
            AdminCall.BROWSE,
            onQueue("browse").putText("s").putText("f").putInt(6),
            QUEUE,
            "s",
            "f",
            6),
        new Row(AdminCall.FIND, onSelection("find"), QUEUE, WHICH),
        new Row(AdminCall.HOLDERS, onQueue("holders").putText("h").putInt(6), QUEUE, "h", 6),
        new Row(AdminCall.FIND_HELD, onQueue("findHeld").putText("p"), QUEUE, "p"),
        new Row(AdminCall.DEAD_LETTERS, onQueue("deadLetters").putText("f"), QUEUE, "f"),
        new Row(AdminCall.SEND, send.putInt(1).putText("n").putText("1").putInt(0), draft),
        new Row(AdminCall.PREVIEW_PURGE, onSelection("previewPurge"), QUEUE, WHICH),
        new Row(
            AdminCall.PREVIEW_MOVE, onSelection("previewMove").putText("to"), QUEUE, WHICH, "to"),
        new Row(AdminCall.PREVIEW_RETRY, onSelection("previewRetry"), QUEUE, WHICH),
        new Row(AdminCall.PAUSE, onQueue("pause"), QUEUE),
        new Row(AdminCall.RESUME, onQueue("resume"), QUEUE),
        new Row(AdminCall.PURGE, onSelection("purge"), QUEUE, WHICH),
        new Row(AdminCall.DELETE, onQueue("delete"), QUEUE),
        new Row(AdminCall.DELETE_IF_AT_MOST, onQueue("deleteIfAtMost").putLong(2), QUEUE, 2L),
        new Row(AdminCall.MOVE, onSelection("move").putText("to"), QUEUE, WHICH, "to"),
        new Row(AdminCall.RETRY, onSelection("retry"), QUEUE, WHICH),
        new Row(AdminCall.JOBS, named("jobs").putText("s").putText("f").putInt(6), "s", "f", 6),
        new Row(AdminCall.COUNT_JOBS, named("countJobs").putText("s"), "s"),
        new Row(AdminCall.CANCEL_JOBS, named("cancelJobs").putText("s"), "s"),
        new Row(AdminCall.CLOSE_CONNECTION, named("closeConnection").putLong(7), 7L),
        new Row(AdminCall.DECIDE, named("decide").putText("x").putFlag(true), "x", true),
        new Row(AdminCall.FORGET, named("forget").putText("x"), "x"),
        new Row(AdminCall.BACKUP, named("backup").putText("/d"), "/d"));
  }

  private static byte[] bytesOf(FrameWriter frame) {
    return Arrays.copyOfRange(frame.head(), Protocol.LENGTHS_BYTES, frame.headLength());
  }

  private static Frame received(FrameWriter frame) {
    return new Frame(bytesOf(frame));
  }

  /** Serves a request with an admin that records its call and returns the given result. */
  private Frame serve(FrameWriter request, @Nullable Object result) {
    Object admin =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {BrokerAdmin.class},
            (proxy, method, arguments) -> {
              invoked.add(method.getName().equals("makeBackup") ? "backup" : method.getName());
              invoked.addAll(arguments == null ? List.of() : List.of(arguments));
              return method.getReturnType() == long.class ? Long.valueOf(0) : result;
            });
    byte[] payload = AdminCall.serve(received(request), (BrokerAdmin) admin);
    return new Frame(bytesOf(new FrameWriter(Op.REPLY, 0)), payload);
  }

  @ParameterizedTest
  @MethodSource("rows")
  void aRequestKeepsItsNameAndFieldOrder(Row row) {
    FrameWriter request = row.call().request(row.arguments().toArray());
    assertThat(bytesOf(request)).isEqualTo(bytesOf(row.expected().putFlag(true).putFlag(true)));

    serve(request, null);
    assertThat(invoked.remove(0)).isEqualTo(received(request).readText());
    assertThat(invoked).isEqualTo(row.arguments());
  }

  @Test
  void everyCallIsPinned() {
    assertThat(rows().map(Row::call)).containsExactly(AdminCall.values());
  }

  @Test
  void aResultKeepsItsFieldOrder() {
    Frame purged = serve(onSelection("purge"), new Outcome(8, 9, 1, List.of("later parts")));
    assertThat(purged.payload())
        .isEqualTo(bytesOf(new FrameWriter(Op.REPLY, 0).putFlag(true).putLong(8).putLong(9)));

    List<TopicInfo> topics = List.of(new TopicInfo("t", 1, 2, 3));
    Frame listed = serve(named("topics"), topics);
    var expected = new FrameWriter(Op.REPLY, 0).putFlag(true).putInt(1).putText("t");
    assertThat(listed.payload()).isEqualTo(bytesOf(expected.putInt(1).putInt(2).putLong(3)));
    assertThat(AdminCall.TOPICS.result(listed)).isEqualTo(topics);
  }

  @Test
  void anUnknownCallIsRefusedByName() {
    assertThat(AdminCall.of(received(named("close")))).isNull();
    assertThatThrownBy(() -> AdminCall.PROBLEM.result(serve(named("close"), null)))
        .isInstanceOf(AdminException.class)
        .hasMessageContaining("no admin call 'close'");
  }

  @Test
  void listingsAreTheCallsThatReturnManyRecordsOrAMessage() {
    assertThat(Stream.of(AdminCall.values()).filter(AdminCall::isListing).map(AdminCall::name))
        .containsExactly(
            "QUEUES",
            "FAILURE_QUEUES",
            "IO_MANAGERS",
            "TOPICS",
            "CONNECTIONS",
            "CONSUMERS",
            "TRANSACTIONS",
            "BROWSE",
            "FIND",
            "HOLDERS",
            "FIND_HELD",
            "DEAD_LETTERS",
            "JOBS");
  }
}
