package io.spillway.server.convert;

import io.spillway.config.Printable;
import io.spillway.server.convert.Conversion.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Writes a note for each node that no converter took. What it does not know counts as left. */
final class Leftovers {
  /** The reason for a node whose value is what Spillway does anyway. */
  static final String SAME = "Spillway behaves so anyway.";

  static final String TUNING = "It tunes ActiveMQ's own machinery.";

  private record Verdict(Level level, String reason) {}

  private static final Verdict UNKNOWN = new Verdict(Level.LEFT, "Spillway has no such setting.");

  private final Map<String, Verdict> verdicts = new HashMap<>();

  /**
   * Adds nodes that need no setting.
   *
   * @param nodes separated by white space, each as {@code name}, {@code parent/name} or {@code
   *     name=value}
   */
  Leftovers notNeeded(String reason, String nodes) {
    return add(new Verdict(Level.NOT_NEEDED, reason), nodes);
  }

  /** As {@link #notNeeded}, for nodes that could change a result. */
  Leftovers left(String reason, String nodes) {
    return add(new Verdict(Level.LEFT, reason), nodes);
  }

  private Leftovers add(Verdict verdict, String nodes) {
    Stream.of(nodes.strip().split("\\s+", -1)).forEach(node -> verdicts.put(node, verdict));
    return this;
  }

  void report(Node parent, Conversion out) {
    if (parent.hasUnreadText()) {
      out.left(parent, "It holds text that was not expected.");
    }
    for (Node node : parent.children()) {
      if (node.isTaken()) {
        report(node, out);
      } else if (node.name().equals(XmlReader.INCLUDE) || node.name().equals("import")) {
        reportInclude(node, out);
      } else {
        Verdict verdict = verdictOn(node);
        out.noteWhole(verdict.level, node, verdict.reason);
      }
    }
  }

  private static void reportInclude(Node include, Conversion out) {
    String file =
        include.get("href").or(() -> include.get("resource")).map(Node::written).orElse("");
    // A URL may hold a login or a token.
    String shown = Printable.quote(file.replaceFirst("//[^/]*@", "//").replaceFirst("\\?.*", ""));
    if (file.matches("(.*/)?jetty(-spring)?\\.xml")) {
      out.noteWhole(
          Level.NOT_NEEDED, include, shown + " is the web console. Set httpPort for Spillway's.");
    } else {
      out.noteWhole(Level.LEFT, include, shown + " was not read. Paste its elements in its place.");
    }
  }

  private Verdict verdictOn(Node node) {
    return Stream.of(
            node.name() + "=" + node.written(), node.parentName() + "/" + node.name(), node.name())
        .map(verdicts::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(UNKNOWN);
  }
}
