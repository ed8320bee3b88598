package io.spillway.server.convert;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Forward.Mode;
import io.spillway.config.Printable;
import io.spillway.server.convert.Conversion.Level;
import io.spillway.server.convert.Routes.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Converts Artemis's addresses, their queues, and its diverts. */
final class ArtemisRouting {
  /** A queue that is bound to an address. */
  record Binding(Node node, String queue, String selector, boolean multicast) {}

  private final Node core;
  private final Conversion out;
  private final Wildcards wildcards;
  private final Routes routes;
  private final Map<String, List<Binding>> bindings = new LinkedHashMap<>();
  private final Set<String> anycast = new HashSet<>();
  private final Set<String> multicast = new HashSet<>();

  ArtemisRouting(Node core, Conversion out, Wildcards wildcards) {
    this.core = core;
    this.out = out;
    this.wildcards = wildcards;
    this.routes = new Routes(out);
  }

  void readAddresses() {
    out.each(core.all("addresses", "address"), this::readAddress);
    out.each(core.all("queues", "queue"), it -> bind(it.required("address"), it, true));
  }

  private void readAddress(Node node) {
    String address = node.required("name");
    if (node.get("anycast").isPresent()) {
      anycast.add(address);
    }
    if (node.get("multicast").isPresent()) {
      multicast.add(address);
      if (!DestinationPattern.isWildcard(wildcards.translate(address).toString())) {
        routes.declareTopic(address);
      }
    }
    out.each(node.all("anycast", "queue"), it -> bind(address, it, false));
    out.each(node.all("multicast", "queue"), it -> bind(address, it, true));
  }

  private void bind(String address, Node queue, boolean isMulticast) {
    var binding = new Binding(queue, queue.required("name"), selectorOf(queue), isMulticast);
    routes.declareQueue(binding.queue);
    bindings.computeIfAbsent(address, unused -> new ArrayList<>()).add(binding);
    (isMulticast ? multicast : anycast).add(address);
  }

  private static String selectorOf(Node parent) {
    return parent
        .get("filter")
        .map(it -> ArtemisFilter.toSelector(it.text("string", "")))
        .orElse("");
  }

  /** Returns the declared queues by their addresses. */
  Map<String, List<Binding>> bindings() {
    return bindings;
  }

  /** Returns the queue that gets what Artemis itself sends to an address. */
  String queueAt(String address) {
    List<Binding> bound = bindings.getOrDefault(address, List.of());
    if (bound.size() > 1) {
      throw new IllegalArgumentException(
          "The address "
              + Printable.quote(address)
              + " has several queues, and a setting names one.");
    }
    return Wildcards.literal(bound.isEmpty() ? address : bound.get(0).queue);
  }

  void convert() {
    bindings.forEach(
        (address, bound) -> bound.forEach(it -> out.attempt(it.node, node -> feed(address, it))));
    out.each(core.all("diverts", "divert"), this::divert);
    routes.write();
  }

  private void feed(String address, Binding binding) {
    String from = wildcards.translate(address).toString();
    if (binding.multicast) {
      var rule = new Rule(Routes.TOPIC + from, binding.queue, binding.selector, Mode.COPY);
      routes.forward(binding.node, binding.queue, List.of(rule));
      out.note(
          Level.ASSUMED,
          binding.node,
          "Its consumers open it as a queue. If they subscribe to the topic, remove this queue and its rule.");
    } else if (anycastQueuesOf(address).size() > 1) {
      throw new IllegalArgumentException(
          "The queue exists, but Spillway does not deal an address's messages out to several queues.");
    } else if (!binding.queue.equals(address)) {
      var rule = new Rule(from, binding.queue, binding.selector, Mode.FORWARD_ONLY);
      routes.forward(binding.node, binding.queue, List.of(rule));
    } else if (!binding.selector.isEmpty()) {
      throw new IllegalArgumentException(
          "A queue has no filter, and keeps all that is sent to it.");
    }
  }

  private List<String> anycastQueuesOf(String address) {
    return bindings.getOrDefault(address, List.of()).stream()
        .filter(it -> !it.multicast)
        .map(Binding::queue)
        .toList();
  }

  private void divert(Node divert) {
    if (divert.get("transformer-class-name").isPresent() || divert.get("transformer").isPresent()) {
      throw new IllegalArgumentException("Spillway runs no transformer, so nothing is forwarded.");
    }
    String address = divert.required("address");
    String pattern = wildcards.translate(address).toString();
    String from =
        anycast.contains(address) == multicast.contains(address)
            ? pattern + ", " + Routes.TOPIC + pattern
            : (anycast.contains(address) ? "" : Routes.TOPIC) + pattern;
    String routingType = divert.text("routing-type", "STRIP");
    String to =
        Node.split(divert.required("forwarding-address")).stream()
            .map(target -> targetOf(divert, Wildcards.literal(target), routingType))
            .collect(Collectors.joining(", "));
    boolean exclusive = divert.flag("exclusive", false);
    if (exclusive && anycastQueuesOf(address).stream().anyMatch(it -> !it.equals(address))) {
      out.left(
          divert,
          "What it diverts also reaches the address's queue. Give that queue's rule the opposite selector.");
    }
    var rule = new Rule(from, to, selectorOf(divert), exclusive ? Mode.DIVERT : Mode.COPY);
    routes.forward(divert, divert.text("name", address), List.of(rule));
  }

  private String targetOf(Node divert, String address, String routingType) {
    if (routingType.equals("ANYCAST") || routingType.equals("MULTICAST")) {
      return (routingType.equals("ANYCAST") ? "" : Routes.TOPIC) + address;
    }
    if (!multicast.contains(address)) {
      if (!anycast.contains(address)) {
        out.left(
            divert,
            "%s is not declared, and was taken for a queue. If it is a topic, put topic:// before it."
                .formatted(Printable.quote(address)));
      }
      return address;
    }
    return (anycast.contains(address) ? address + ", " : "") + Routes.TOPIC + address;
  }
}
