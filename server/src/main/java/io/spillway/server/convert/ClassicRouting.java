package io.spillway.server.convert;

import io.spillway.config.Forward.Mode;
import io.spillway.config.Setting;
import io.spillway.server.convert.Routes.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Converts Classic's declared destinations, virtual topics, composites and mirrored queues. */
final class ClassicRouting {
  private static final String MIRROR_PREFIX = "VirtualTopic.Mirror.";

  private final Node broker;
  private final Conversion out;
  private final Routes routes;

  ClassicRouting(Node broker, Conversion out) {
    this.broker = broker;
    this.out = out;
    this.routes = new Routes(out);
  }

  static String nameOf(Node destination) {
    return destination.required(destination.get("name").isPresent() ? "name" : "physicalName");
  }

  void convert() {
    out.each(
        broker.all("destinations", "queue"),
        it -> Node.split(nameOf(it)).forEach(routes::declareQueue));
    out.each(
        broker.all("destinations", "topic"),
        it -> Node.split(nameOf(it)).forEach(routes::declareTopic));
    List<String> virtualTopics = new ArrayList<>();
    for (Node list :
        broker.all(
            "destinationInterceptors", "virtualDestinationInterceptor", "virtualDestinations")) {
      out.each(list.all("virtualTopic"), it -> virtualTopics.add(virtualTopicOf(it)));
      out.each(list.all("compositeQueue"), it -> composite(it, ""));
      out.each(list.all("compositeTopic"), it -> composite(it, Routes.TOPIC));
    }
    out.each(
        broker.all("destinationInterceptors", "mirroredQueue"),
        it -> mirror(it, it.text("prefix", MIRROR_PREFIX), it.text("postfix", "")));
    if (broker.get("destinationInterceptors").isPresent()) {
      // Any interceptor replaces the default ones, and with them the usual virtual topics.
      out.set(
          Setting.VIRTUAL_TOPICS,
          virtualTopics.isEmpty() ? "none" : String.join(", ", virtualTopics));
      Stream.of("useVirtualTopics", "useMirroredQueues")
          .flatMap(name -> broker.all(name).stream())
          .forEach(
              it ->
                  out.noteWhole(Conversion.Level.NOT_NEEDED, it, "The interceptors override it."));
    } else {
      convertDefaultInterceptors();
    }
    routes.write();
  }

  private void convertDefaultInterceptors() {
    out.child(
        broker,
        "useVirtualTopics",
        it -> {
          if (!it.flag()) {
            out.set(Setting.VIRTUAL_TOPICS, "none");
          }
        });
    out.child(
        broker,
        "useMirroredQueues",
        it -> {
          if (it.flag()) {
            mirror(it, MIRROR_PREFIX, "");
          }
        });
  }

  private static String virtualTopicOf(Node topic) {
    String rule =
        "%s{%s}%s"
            .formatted(
                Wildcards.CLASSIC.translate(topic.text("prefix", "Consumer.*.")),
                Wildcards.CLASSIC.translate(topic.text("name", ">")),
                Wildcards.CLASSIC.translate(topic.text("postfix", "")));
    Conversion.check(Setting.VIRTUAL_TOPICS.key(), rule);
    return rule;
  }

  private void mirror(Node node, String prefix, String postfix) {
    Wildcards.literal(prefix + "q" + postfix);
    var rule = new Rule(">", Routes.TOPIC + prefix + "{queue}" + postfix, "", Mode.COPY);
    routes.forward(node, "mirror", List.of(rule));
  }

  private void composite(Node composite, String scheme) {
    String name = composite.required("name");
    String from = scheme + Wildcards.CLASSIC.translate(name);
    boolean keepsUnmatched = composite.flag("sendWhenNotMatched", false);
    Mode mode =
        composite.flag("forwardOnly", true)
            ? (keepsUnmatched ? Mode.DIVERT : Mode.FORWARD_ONLY)
            : Mode.COPY;
    List<Rule> rules = new ArrayList<>();
    Stream<String> queues =
        composite.all("forwardTo", "queue").stream().map(it -> targets("", nameOf(it)));
    Stream<String> topics =
        composite.all("forwardTo", "topic").stream().map(it -> targets(Routes.TOPIC, nameOf(it)));
    String always = Stream.concat(queues, topics).collect(Collectors.joining(", "));
    if (!always.isEmpty()) {
      rules.add(new Rule(from, always, "", mode));
    }
    for (Node filtered : composite.all("forwardTo", "filteredDestination")) {
      String to =
          filtered.get("topic").isPresent()
              ? targets(Routes.TOPIC, filtered.required("topic"))
              : targets("", filtered.required("queue"));
      rules.add(new Rule(from, to, filtered.required("selector"), mode));
    }
    if (rules.isEmpty()) {
      throw new IllegalArgumentException("It forwards to no queue or topic.");
    }
    routes.forward(composite, name, rules);
  }

  private static String targets(String scheme, String list) {
    return Node.split(list).stream()
        .map(name -> scheme + Wildcards.literal(name))
        .collect(Collectors.joining(", "));
  }
}
