package io.spillway.server.http;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Draft;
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
  private static final int DEFAULT_PRIORITY = 4;
  private static final int MAX_PRIORITY = 9;
  private static final String QUEUE = "name id";
  private static final String MESSAGES = QUEUE + " selector messageId position";
  private static final String BATCH = MESSAGES + " limit asOf";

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
    addSearches();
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
    listing("totals", "", (admin, given) -> admin.totals());
    listing("failure-queues", "", (admin, given) -> admin.failureQueues());
    listing("io-managers", "", (admin, given) -> admin.ioManagers());
    listing("topics", "", (admin, given) -> admin.topics());
    listing("connections", "", (admin, given) -> admin.connections());
    listing("consumers", "", (admin, given) -> admin.consumers());
    listing("transactions", "", (admin, given) -> admin.transactions());
    listing("queue", QUEUE, (admin, given) -> admin.queue(given.queue()));
    listing("queue/consumers", QUEUE, Api::consumersOfQueue);
    listing("queue/messages", QUEUE + " selector from limit", Api::browse);
    listing("jobs", "selector from limit", Api::jobs);
  }

  private void addSearches() {
    search(
        "queue/message", MESSAGES, (admin, given) -> admin.find(given.queue(), given.selection()));
    search("queue/holders", QUEUE + " holder limit", Api::holders);
    search(
        "queue/held",
        QUEUE + " position",
        (admin, given) -> admin.findHeld(given.queue(), given.required("position")));
    search(
        "queue/dead-letters",
        QUEUE + " from",
        (admin, given) -> admin.deadLetters(given.queue(), given.optional("from")));
    search(
        "queue/purge/preview",
        BATCH,
        (admin, given) -> admin.previewPurge(given.queue(), given.selection()));
    search(
        "queue/move/preview",
        BATCH + " to",
        (admin, given) ->
            admin.previewMove(given.queue(), given.selection(), given.required("to")));
    search(
        "queue/retry/preview",
        BATCH,
        (admin, given) -> admin.previewRetry(given.queue(), given.selection()));
    search(
        "jobs/count",
        "selector messageId",
        (admin, given) -> Map.of("jobs", admin.countJobs(given.selection().selector())));
  }

  private void addActions() {
    command("queue/pause", QUEUE, (admin, given) -> admin.pause(given.queue()));
    command("queue/resume", QUEUE, (admin, given) -> admin.resume(given.queue()));
    command(
        "queue/delete",
        QUEUE + " atMost",
        (admin, given) -> admin.deleteIfAtMost(given.queue(), given.atMost()));
    action("queue/purge", BATCH, (admin, given) -> admin.purge(given.queue(), given.selection()));
    action(
        "queue/move",
        BATCH + " to",
        (admin, given) -> admin.move(given.queue(), given.selection(), given.required("to")));
    action("queue/retry", BATCH, (admin, given) -> admin.retry(given.queue(), given.selection()));
    action("jobs/cancel", "selector messageId atMost", Api::cancelJobs);
    action(
        "send",
        "queue topic text persistent priority correlationId properties propertyTypes",
        Api::send);
    command(
        "connection/close",
        "id",
        (admin, given) -> admin.closeConnection(given.number("id", 1, Long.MAX_VALUE)));
    command("transaction/commit", "id", (admin, given) -> admin.decide(given.required("id"), true));
    command(
        "transaction/rollback", "id", (admin, given) -> admin.decide(given.required("id"), false));
    command("transaction/forget", "id", (admin, given) -> admin.forget(given.required("id")));
    action("backup", "directory", (admin, given) -> admin.makeBackup(given.required("directory")));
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

  private static Object holders(BrokerAdmin admin, Parameters given) {
    int limit = given.count("limit", 1, BrokerAdmin.MAX_PAGE, DEFAULT_PAGE);
    return admin.holders(given.queue(), given.optional("holder"), limit);
  }

  private static Object cancelJobs(BrokerAdmin admin, Parameters given) {
    String selector = given.selection().selector();
    long jobs = given.has("atMost") ? admin.countJobs(selector) : 0;
    if (jobs > given.atMost()) {
      throw new AdminException(
          AdminException.Reason.CONFLICT,
          "There are now %s such jobs, and not %s. None was cancelled."
              .formatted(jobs, given.atMost()));
    }
    return admin.cancelJobs(selector);
  }

  private static Object send(BrokerAdmin admin, Parameters given) {
    boolean topic = given.has("topic");
    if (topic == given.has("queue")) {
      throw HttpError.badRequest("Give either a queue or a topic, and not both.");
    }
    return admin.send(
        new Draft(
            given.required(topic ? "topic" : "queue"),
            topic,
            given.optional("text"),
            given.flag("persistent", true),
            given.count("priority", 0, MAX_PRIORITY, DEFAULT_PRIORITY),
            given.optional("correlationId"),
            given.object("properties"),
            given.object("propertyTypes")));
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

  private void search(String path, String parameters, Call call) {
    add(Kind.SEARCH, path, parameters, call);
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
