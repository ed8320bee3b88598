package io.spillway.server.convert;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An element, an attribute, or an option of a URI. All three are children of their parent, since
 * Classic lets a property be written either way. Asking for a child marks it as taken, so whatever
 * no converter knows of is still unmarked at the end. For one thread.
 */
final class Node {
  private static final Pattern SIZE = Pattern.compile("(?i)(-?\\d{1,18})\\s*(?:([kmg])i?)?b?");

  /** How a node was written. */
  enum Kind {
    ELEMENT,
    ATTRIBUTE,
    OPTION
  }

  private final Kind kind;
  private final String name;
  private final int line;
  private final @Nullable Node parent;
  private final Placeholders placeholders;
  private final List<Node> children = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();
  private boolean taken;
  private boolean textTaken;

  private Node(Kind kind, String name, int line, @Nullable Node parent, Placeholders placeholders) {
    this.kind = kind;
    this.name = name;
    this.line = line;
    this.parent = parent;
    this.placeholders = placeholders;
  }

  /** Returns a node to hold the root element. */
  static Node document(Placeholders placeholders) {
    return new Node(Kind.ELEMENT, "", 1, null, placeholders);
  }

  Node add(Kind childKind, String childName, int childLine, String childText) {
    var child = new Node(childKind, childName, childLine, this, placeholders);
    child.append(childText);
    children.add(child);
    return child;
  }

  void append(String more) {
    text.append(more);
  }

  String name() {
    return name;
  }

  String parentName() {
    return parent == null ? "" : parent.name;
  }

  int line() {
    return line;
  }

  /** Returns the children, and takes none. */
  List<Node> children() {
    return children;
  }

  /** Returns all that lies below, in the file's order, and takes none. */
  Stream<Node> descendants() {
    return children.stream().flatMap(it -> Stream.concat(Stream.of(it), it.descendants()));
  }

  boolean isTaken() {
    return taken;
  }

  boolean hasUnreadText() {
    return !textTaken && !text.toString().isBlank();
  }

  /** Returns the text with its placeholders as they were written. */
  String written() {
    return text.toString().strip();
  }

  Node take() {
    taken = true;
    return this;
  }

  /** Takes this node with all that is in it, because one note speaks for the whole. */
  void takeWhole() {
    Stream.concat(Stream.of(this), descendants()).forEach(it -> it.take().textTaken = true);
  }

  /** Takes the first child of that name. */
  Optional<Node> get(String childName) {
    return children.stream().filter(it -> it.name.equals(childName)).findFirst().map(Node::take);
  }

  /** Takes every node at the end of a path of names. */
  List<Node> all(String... path) {
    List<Node> found = List.of(this);
    for (String step : path) {
      found =
          found.stream()
              .flatMap(it -> it.children.stream())
              .filter(it -> it.name.equals(step))
              .map(Node::take)
              .toList();
    }
    return found;
  }

  /** Takes the text. Throws {@link IllegalArgumentException} if a placeholder has no value. */
  String text() {
    return exactText().strip();
  }

  /** As {@link #text()}, with the spaces around it, which may be part of a password. */
  String exactText() {
    textTaken = true;
    return placeholders.resolve(text.toString(), this);
  }

  String text(String childName, String byDefault) {
    return get(childName).map(Node::text).orElse(byDefault);
  }

  String required(String childName) {
    return get(childName)
        .map(Node::text)
        .filter(value -> !value.isEmpty())
        .orElseThrow(() -> new IllegalArgumentException("It has no " + childName + "."));
  }

  boolean flag() {
    String value = text();
    if (!value.matches("(?i)true|false")) {
      throw new IllegalArgumentException("The value of " + name + " is not true or false.");
    }
    return Boolean.parseBoolean(value);
  }

  boolean flag(String childName, boolean byDefault) {
    return get(childName).map(Node::flag).orElse(byDefault);
  }

  long number() {
    String value = text();
    if (!value.matches("-?\\d{1,18}")) {
      throw new IllegalArgumentException("The value of " + name + " is not a whole number.");
    }
    return Long.parseLong(value);
  }

  long number(String childName, long byDefault) {
    return get(childName).map(Node::number).orElse(byDefault);
  }

  /** Reads a size such as {@code 100 mb} or {@code 10M}. */
  long bytes() {
    Matcher size = SIZE.matcher(text());
    if (size.matches()) {
      String unit = size.group(2) == null ? " " : size.group(2).toLowerCase(Locale.ROOT);
      int shift = 10 * " kmg".indexOf(unit);
      long amount = Long.parseLong(size.group(1));
      if (Math.abs(amount) <= Long.MAX_VALUE >> shift) {
        return amount << shift;
      }
    }
    throw new IllegalArgumentException("The value of " + name + " is not a size such as 64mb.");
  }

  /** Returns the members of a list that is separated by commas. */
  List<String> list() {
    return split(text());
  }

  List<String> list(String childName) {
    return get(childName).map(Node::list).orElse(List.of());
  }

  static List<String> split(String list) {
    return Stream.of(list.split(",", -1)).map(String::strip).filter(it -> !it.isEmpty()).toList();
  }

  /** Names the node for a note. It never shows a value, which may be a password. */
  @Override
  public String toString() {
    return switch (kind) {
      case ELEMENT -> "<" + name + ">";
      case ATTRIBUTE -> name + " of " + parent;
      case OPTION -> "option " + name + " of " + parent;
    };
  }
}
