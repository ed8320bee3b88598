package io.spillway.server.http;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The table of the JSON API: each path, its parameters, and the call that it stands for. */
final class Api {
  private static final int DEFAULT_PAGE = 100;
  private static final int MAX_QUEUES = 1000;
  private static final String QUEUE = "name id";
  private static final String MESSAGES = QUEUE + " selector messageId position";
  private static final String BATCH = MESSAGES + " limit";

  /** An action is a POST, and the others a GET. A search may have to read a whole queue. */
  enum Kind {
    LISTING,
    SEARCH,
    ACTION
  }

  /** A call to the admin interface, whose result is sent as JSON. */
  interface Call {
    Object apply(BrokerAdmin admin, Parameters given);
  }

  /** What is at one path. */
  record Route(Kind kind, List<String> parameters, Call call) {}

  private final Map<String, Route> routes = new HashMap<>();

  Api(History history) {
    addListings(history);
    addActions();
  }

  @Nullable Route routeTo(String path) {
    return routes.get(path);
  }

  Set<String> paths() {
    return Set.copyOf(routes.keySet());
  }

  private void addListings(History history) {
    listing("overview", "", (admin, given) -> admin.overview());
    // Taking the latest sample as the caller is also what checks the caller's right.
    listing("history", "", (admin, given) -> history.upTo(admin.overview()));
    listing("queues", "contains kinds order offset limit", Api::queues);
    listing("io-managers", "", (admin, given) -> admin.ioManagers());
    listing("topics", "", (admin, given) -> admin.topics());
    listing("connections", "", (admin, given) -> admin.connections());
    listing("consumers", "", (admin, given) -> admin.consumers());
    listing("transactions", "", (admin, given) -> admin.transactions());
    listing("queue", QUEUE, (admin, given) -> admin.queue(given.queue()));
    listing("queue/consumers", QUEUE, Api::consumersOfQueue);
    listing("queue/messages", QUEUE + " selector from limit", Api::browse);
    listing("jobs", "selector from limit", Api::jobs);
    add(
        Kind.SEARCH,
        "queue/message",
        MESSAGES,
        (admin, given) -> admin.find(given.queue(), given.selection()));
  }

  private void addActions() {
    command("queue/pause", QUEUE, (admin, given) -> admin.pause(given.queue()));
    command("queue/resume", QUEUE, (admin, given) -> admin.resume(given.queue()));
    command("queue/delete", QUEUE, (admin, given) -> admin.delete(given.queue()));
    action("queue/purge", BATCH, (admin, given) -> admin.purge(given.queue(), given.selection()));
    action(
        "queue/move",
        BATCH + " to",
        (admin, given) -> admin.move(given.queue(), given.selection(), given.required("to")));
    action("queue/retry", BATCH, (admin, given) -> admin.retry(given.queue(), given.selection()));
    action(
        "jobs/cancel",
        "selector messageId",
        (admin, given) -> admin.cancelJobs(given.selection().selector()));
    command(
        "connection/close",
        "id",
        (admin, given) -> admin.closeConnection(given.number("id", 1, Long.MAX_VALUE)));
    command("transaction/commit", "id", (admin, given) -> admin.decide(given.required("id"), true));
    command(
        "transaction/rollback", "id", (admin, given) -> admin.decide(given.required("id"), false));
    command("transaction/forget", "id", (admin, given) -> admin.forget(given.required("id")));
    command("backup", "directory", (admin, given) -> admin.backup(given.required("directory")));
  }

  private static Object consumersOfQueue(BrokerAdmin admin, Parameters given) {
    long id = admin.queue(given.queue()).id();
    return admin.consumers().stream().filter(one -> one.queueId() == id).toList();
  }

  private static Object browse(BrokerAdmin admin, Parameters given) {
    QueueRef queue = given.queue();
    int limit = given.count("limit", 1, BrokerAdmin.MAX_PAGE, DEFAULT_PAGE);
    return admin.browse(queue, given.optional("selector"), given.optional("from"), limit);
  }

  private static Object jobs(BrokerAdmin admin, Parameters given) {
    int limit = given.count("limit", 1, BrokerAdmin.MAX_PAGE, DEFAULT_PAGE);
    return admin.jobs(given.optional("selector"), given.optional("from"), limit);
  }

  private static Object queues(BrokerAdmin admin, Parameters given) {
    return admin.queues(
        new QueueQuery(
            given.optional("contains"),
            Set.copyOf(given.choices("kinds", QueueInfo.Kind.values())),
            given.choice("order", QueueQuery.Order.values(), QueueQuery.Order.DEPTH),
            given.count("offset", 0, Integer.MAX_VALUE, 0),
            given.count("limit", 1, MAX_QUEUES, DEFAULT_PAGE)));
  }

  private void listing(String path, String parameters, Call call) {
    add(Kind.LISTING, path, parameters, call);
  }

  private void action(String path, String parameters, Call call) {
    add(Kind.ACTION, path, parameters, call);
  }

  /** Adds an action that has nothing to report. */
  private void command(String path, String parameters, BiConsumer<BrokerAdmin, Parameters> call) {
    action(
        path,
        parameters,
        (admin, given) -> {
          call.accept(admin, given);
          return Map.of();
        });
  }

  private void add(Kind kind, String path, String parameters, Call call) {
    List<String> names = parameters.isEmpty() ? List.of() : List.of(parameters.split(" "));
    routes.put("/api/" + path, new Route(kind, names, call));
  }
}
