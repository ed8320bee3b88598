package io.spillway.server.convert;

import static io.spillway.server.convert.Conversion.duration;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Setting;
import io.spillway.config.Units;
import io.spillway.server.convert.ArtemisRouting.Binding;
import io.spillway.server.convert.Conversion.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Converts Artemis's {@code address-setting}s, and the attributes of its queues. Several of its
 * values make up one setting, so each pattern first inherits from the wider ones, as in Artemis.
 */
final class ArtemisPolicies {
  private static final String LAST_VALUE_PROPERTY = "_AMQ_LVQ_NAME";
  private static final String UNLIMITED = "unlimited";

  private record Match(Node node, DestinationPattern pattern) {}

  private final Node core;
  private final Conversion out;
  private final Wildcards wildcards;
  private final ArtemisRouting routing;
  private final List<Match> matches = new ArrayList<>();

  ArtemisPolicies(Node core, Conversion out, Wildcards wildcards, ArtemisRouting routing) {
    this.core = core;
    this.out = out;
    this.wildcards = wildcards;
    this.routing = routing;
  }

  void convert() {
    out.each(core.all("address-settings", "address-setting"), this::read);
    // Artemis's own order: a name, then a pattern with *, then one with #, and the longer first.
    matches.sort(
        Comparator.comparing((Match it) -> it.pattern.toString().contains(">"))
            .thenComparing(it -> it.pattern.toString().contains("*"))
            .thenComparing(it -> -it.pattern.toString().length()));
    var policies = new Policies(out, Map.of(Setting.EXPIRY_QUEUE, "none"));
    Set<String> declared = new HashSet<>();
    routing
        .bindings()
        .forEach(
            (address, bound) -> bound.forEach(it -> addQueue(address, it, policies, declared)));
    for (Match match : matches) {
      String pattern = match.pattern.toString();
      if (!declared.contains(pattern)) {
        out.attempt(
            match.node, node -> policies.add(node, match.pattern, new Inherited(pattern).values()));
      }
    }
    policies.write();
    if (new Inherited(">").get("dead-letter-address").isEmpty()) {
      out.left(
          core,
          "Where no dead-letter-address applies, Artemis drops a message that keeps failing. Spillway moves it to DLQ.");
    }
  }

  private void read(Node setting) {
    String match = setting.required("match");
    if (match.startsWith("activemq.management") || match.startsWith("activemq.notifications")) {
      out.noteWhole(Level.NOT_NEEDED, setting, "Spillway has no such addresses.");
    } else if (matches.size() == Policies.MAX_PATTERNS) {
      throw new IllegalArgumentException(
          "Only " + Policies.MAX_PATTERNS + " patterns are converted.");
    } else {
      matches.add(new Match(setting, wildcards.translate(match)));
    }
  }

  /** In Artemis a queue has its address's settings, and in Spillway those of its own name. */
  private void addQueue(String address, Binding binding, Policies policies, Set<String> declared) {
    out.attempt(
        binding.node(),
        queue -> {
          Map<Setting, String> values = new Inherited(address).values();
          queue.get("exclusive").ifPresent(it -> values.put(Setting.EXCLUSIVE, "" + it.flag()));
          queue
              .get("last-value")
              .ifPresent(
                  it ->
                      values.put(Setting.LAST_VALUE_KEY, it.flag() ? LAST_VALUE_PROPERTY : "none"));
          queue
              .get("last-value-key")
              .ifPresent(it -> values.put(Setting.LAST_VALUE_KEY, it.text()));
          queue.get("ring-size").ifPresent(it -> ring(it.number(), values));
          if (!values.equals(new Inherited(binding.queue()).values())) {
            policies.add(queue, DestinationPattern.of(binding.queue()), values);
            declared.add(binding.queue());
          }
        });
  }

  private static void ring(long size, Map<Setting, String> values) {
    if (size >= 0) {
      values.put(Setting.MAX_MESSAGES, "" + size);
      values.put(Setting.WHEN_FULL, "dropOldest");
    }
  }

  /** What holds for a name or a pattern. */
  private final class Inherited {
    private final List<Node> narrowestFirst;
    private final Map<Setting, String> values = new EnumMap<>(Setting.class);

    Inherited(String name) {
      narrowestFirst =
          matches.stream()
              .filter(it -> it.pattern.covers(name))
              .sorted(Comparator.comparing(it -> !it.pattern.toString().equals(name)))
              .map(Match::node)
              .toList();
    }

    Optional<Node> get(String name) {
      return narrowestFirst.stream().flatMap(it -> it.get(name).stream()).findFirst();
    }

    private long number(String name, long byDefault) {
      return get(name).map(Node::bytes).orElse(byDefault);
    }

    private String text(String name, String byDefault) {
      return get(name).map(Node::text).orElse(byDefault);
    }

    private boolean flag(String name, boolean byDefault) {
      return get(name).map(Node::flag).orElse(byDefault);
    }

    Map<Setting, String> values() {
      redelivery();
      failureQueue(Setting.DEAD_LETTER_QUEUE, "dead-letter", "DLQ.");
      failureQueue(Setting.EXPIRY_QUEUE, "expiry", "EXP.");
      limits();
      ring(number("default-ring-size", -1), values);
      long retained = number("retroactive-message-count", 0);
      if (retained > 0) {
        values.put(Setting.RETAIN_MESSAGES, "" + retained);
        values.put(Setting.RETROACTIVE, "true");
      }
      values.put(Setting.EXCLUSIVE, "" + flag("default-exclusive-queue", false));
      boolean lastValue = flag("default-last-value-queue", flag("last-value-queue", false));
      values.put(
          Setting.LAST_VALUE_KEY,
          text("default-last-value-key", lastValue ? LAST_VALUE_PROPERTY : "none"));
      boolean queues = flag("auto-create-queues", flag("auto-create-jms-queues", true));
      boolean addresses = flag("auto-create-addresses", flag("auto-create-jms-topics", true));
      values.put(Setting.AUTO_CREATE, "" + (queues && addresses));
      if (queues != addresses) {
        get("auto-create-queues")
            .or(() -> get("auto-create-addresses"))
            .or(() -> get("auto-create-jms-queues"))
            .or(() -> get("auto-create-jms-topics"))
            .ifPresent(it -> out.left(it, "autoCreate=false holds for both queues and topics."));
      }
      return values;
    }

    private void redelivery() {
      long attempts = number("max-delivery-attempts", 10);
      values.put(Setting.MAX_DELIVERIES, attempts < 0 ? UNLIMITED : "" + attempts);
      long delay = number("redelivery-delay", 0);
      long longest = number("max-redelivery-delay", delay * 10);
      String multiplier = text("redelivery-delay-multiplier", "1");
      values.put(Setting.REDELIVERY_DELAY, duration(Math.min(delay, longest)));
      if (delay > 0 && !multiplier.matches("1(\\.0*)?")) {
        values.put(Setting.REDELIVERY_MULTIPLIER, multiplier);
        values.put(Setting.MAX_REDELIVERY_DELAY, duration(longest));
      }
    }

    private void failureQueue(Setting setting, String kind, String usualPrefix) {
      String template =
          text(kind + "-queue-prefix", usualPrefix) + "{queue}" + text(kind + "-queue-suffix", "");
      boolean forEach = flag("auto-create-" + kind + "-resources", false);
      get(kind + "-address")
          .ifPresent(
              node ->
                  out.attempt(
                      node,
                      address -> {
                        if (!address.text().isEmpty()) {
                          values.put(setting, forEach ? template : routing.queueAt(address.text()));
                        } else if (setting == Setting.DEAD_LETTER_QUEUE) {
                          out.left(address, "Spillway keeps dead letters, in DLQ.");
                        }
                      }));
    }

    private void limits() {
      long bytes = number("max-size-bytes", -1);
      long messages = number("max-size-messages", -1);
      long pagedBytes = number("page-limit-bytes", -1);
      long pagedMessages = number("page-limit-messages", -1);
      String whenPagesAreFull = text("page-full-policy", "");
      String policy = text("address-full-policy", "PAGE");
      if (policy.equals("PAGE")) {
        if (messages > 0) {
          values.put(Setting.HIGH_WATERMARK, "" + messages);
        }
        if (bytes >= 0) {
          out.note(
              Level.NOT_NEEDED,
              get("max-size-bytes").orElseThrow(),
              "With PAGE it only says when to go to disk.");
        }
        limit(
            "page-full-policy",
            whenPagesAreFull,
            pagedBytes < 0 ? -1 : pagedBytes + Math.max(0, bytes),
            pagedMessages < 0 ? -1 : pagedMessages + Math.max(0, messages));
      } else {
        limit("address-full-policy", policy, bytes, messages);
        if (bytes < 0 && messages < 0) {
          out.left(
              get("address-full-policy").orElseThrow(),
              "With no maxBytes or maxMessages, Spillway goes on to disk when memory is full.");
        }
      }
    }

    private void limit(String policyName, String policy, long bytes, long messages) {
      if (policy.isEmpty() || (bytes < 0 && messages < 0)) {
        return;
      }
      values.put(Setting.MAX_BYTES, bytes < 0 ? UNLIMITED : Units.formatSize(bytes));
      values.put(Setting.MAX_MESSAGES, messages < 0 ? UNLIMITED : "" + messages);
      values.put(Setting.WHEN_FULL, policy.equals("BLOCK") ? "wait" : "fail");
      if (!policy.equals("BLOCK") && !policy.equals("FAIL")) {
        out.left(
            get(policyName).orElseThrow(),
            "A send to a full queue fails. Spillway can drop only the oldest, with whenFull=dropOldest.");
      }
    }
  }
}
