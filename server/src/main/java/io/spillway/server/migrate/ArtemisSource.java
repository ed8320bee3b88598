package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.spillway.server.convert.ArtemisFilter;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An Artemis broker, in which a durable subscription is a multicast queue. */
final class ArtemisSource implements SourceBroker {
  private static final int PAGE_SIZE = 200;

  /** How Artemis's client writes a client id and a subscription's name as one. */
  private static final Pattern SUBSCRIPTION_NAME =
      Pattern.compile("(?:((?:[^.\\\\]|\\\\.)++)\\.)?((?:[^.\\\\]|\\\\.)++)", Pattern.DOTALL);

  private static final Pattern NO_LOCAL =
      Pattern.compile("(?:(.*) AND )?__AMQ_CID<>'.*'", Pattern.DOTALL);

  private final SourceProvider provider;
  private final ArtemisManagement management;

  /** The addresses whose settings have been read. */
  private final Set<String> known = new HashSet<>();

  /** Those that dead letters and expired messages are sent to. */
  private final Set<String> failureAddresses = new HashSet<>();

  /** By the queue's name, which is also the backlog's key. Neither map forgets a deleted queue. */
  private final Map<String, String> addresses = new HashMap<>();

  private final Map<String, Backlog> seen = new HashMap<>();

  ArtemisSource(SourceProvider provider) throws JMSException {
    this.provider = provider;
    this.management = new ArtemisManagement(provider);
  }

  @Override
  public List<Backlog> backlogs() throws JMSException {
    Map<String, JsonNode> rows = new TreeMap<>();
    JsonNode page;
    int number = 1;
    do {
      page = list(ArtemisManagement.filter("", "", ""), number++);
      page.forEach(row -> rows.put(row.path("name").asText(), row));
    } while (page.size() == PAGE_SIZE);
    rows.values().removeIf(this::needsNoMove);
    for (JsonNode row : rows.values()) {
      if (known.add(row.path("address").asText())) {
        failureAddresses.add(attribute(row, "deadLetterAddress").asText(""));
        failureAddresses.add(attribute(row, "expiryAddress").asText(""));
      }
    }
    List<Backlog> all = new ArrayList<>();
    for (JsonNode row : rows.values()) {
      Backlog backlog = backlogOf(row);
      addresses.put(backlog.key(), row.path("address").asText());
      seen.put(backlog.key(), backlog);
      all.add(backlog);
    }
    return all;
  }

  private JsonNode list(String filter, int page) throws JMSException {
    return ArtemisManagement.parse(
            management.invoke("broker", "listQueues", filter, page, PAGE_SIZE).asText())
        .path("data");
  }

  private JsonNode attribute(JsonNode row, String name) throws JMSException {
    return management.read("queue." + row.path("name").asText(), name);
  }

  /** Such a queue ends with its connection, or is the broker's own and empty. */
  private boolean needsNoMove(JsonNode row) {
    String address = row.path("address").asText();
    boolean isInternal =
        row.path("internalQueue").asBoolean()
            || address.matches("\\$(sys|\\.artemis|ACTIVEMQ).*")
            || address.equals(management.address());
    return row.path("temporary").asBoolean()
        || (row.path("name").asText().startsWith("nonDurable.") && !row.path("durable").asBoolean())
        || (isInternal && (row.path("messageCount").asLong() == 0 || address.startsWith("$sys")));
  }

  private Backlog backlogOf(JsonNode row) throws JMSException {
    String name = row.path("name").asText();
    String address = row.path("address").asText();
    String queue = name;
    Backlog.Durable subscription = null;
    if (row.path("routingType").asText().equals("MULTICAST")
        && !failureAddresses.contains(address)) {
      Backlog earlier = seen.get(name);
      Matcher parts = SUBSCRIPTION_NAME.matcher(name);
      boolean isJms =
          earlier != null
              ? earlier.queue() == null
              : parts.matches() && !attribute(row, "configurationManaged").asBoolean();
      String filter = row.path("filter").asText("");
      if (isJms && parts.matches()) {
        queue = null;
        String clientId = parts.group(1) == null ? null : unescape(parts.group(1));
        subscription =
            new Backlog.Durable(address, clientId, unescape(parts.group(2)), filter, false);
      } else {
        subscription = new Backlog.Durable(address, null, name, filter, false);
      }
    }
    return new Backlog(
        name,
        queue,
        subscription,
        row.path("messageCount").asLong(),
        row.path("consumerCount").asLong(),
        row.path("paused").asBoolean());
  }

  private static String unescape(String part) {
    return part.replaceAll("(?s)\\\\(.)", "$1");
  }

  @Override
  public Backlog.Durable define(Backlog backlog) throws JMSException {
    Backlog.Durable listed = requireNonNull(backlog.subscription());
    Matcher noLocal = NO_LOCAL.matcher(Objects.toString(listed.selector(), ""));
    String filter = Objects.toString(noLocal.matches() ? noLocal.group(1) : listed.selector(), "");
    try {
      String selector = filter.isEmpty() ? null : ArtemisFilter.toSelector(filter);
      return new Backlog.Durable(
          listed.topic(), listed.clientId(), listed.name(), selector, noLocal.matches());
    } catch (IllegalArgumentException e) {
      throw SourceBroker.failure("Its filter cannot be translated.", e);
    }
  }

  @Override
  public Reader open(Backlog backlog) throws JMSException {
    String address = requireNonNull(addresses.get(backlog.key()));
    Session session = provider.openSession();
    try {
      // By its queue's name, a subscription is opened with no risk of being replaced.
      Queue queue = session.createQueue(address + "::" + backlog.key());
      return new Reader(
          new Transfer.Source(backlog.key(), session, session.createConsumer(queue)),
          session::close);
    } catch (JMSException e) {
      session.close();
      throw e;
    }
  }

  /** Each keeps its time in a property, which its copy gets. */
  @Override
  public boolean releaseDelayed(Backlog backlog) throws JMSException {
    String resource = "queue." + backlog.key();
    if (management.read(resource, "scheduledCount").asLong() == 0) {
      return false;
    }
    management.invoke(resource, "deliverScheduledMessages", "");
    return true;
  }

  @Override
  public @Nullable Origin originOf(Backlog backlog, Message message) throws JMSException {
    // A divert and an operator's move set the same properties.
    if (!failureAddresses.contains(addresses.get(backlog.key()))) {
      return null;
    }
    String address = message.getStringProperty("_AMQ_ORIG_ADDRESS");
    String queue = message.getStringProperty("_AMQ_ORIG_QUEUE");
    if (address == null || queue == null) {
      return null;
    }
    Backlog failedIn = seen.get(queue);
    if (failedIn == null && address.equals(queue)) {
      // Artemis deletes a queue once it is empty.
      failedIn = new Backlog(queue, queue, null, 0, 0, false);
    }
    long expiration =
        message.getObjectProperty("_AMQ_ACTUAL_EXPIRY") instanceof Long time ? time : 0;
    String reason = expiration > 0 ? "It expired in Artemis." : "Artemis gave up delivering it.";
    return new Origin(address.replaceFirst("::.*", ""), failedIn, reason, expiration);
  }

  @Override
  public @Nullable ClassicScheduler scheduler() {
    return null;
  }

  @Override
  public long preparedTransactions() throws JMSException {
    return management.invoke("broker", "listPreparedTransactions").size();
  }

  @Override
  public void close() throws JMSException {
    management.close();
  }
}
