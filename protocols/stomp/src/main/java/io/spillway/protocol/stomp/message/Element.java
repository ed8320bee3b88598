package io.spillway.protocol.stomp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.spillway.message.NestedValue;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * An XML element with either text or children. It has a second form, the JSON of Jettison, in which
 * the children of one name are one member. Malformed input throws {@link IllegalArgumentException}.
 */
record Element(String name, String text, List<Element> children) {
  /** A level of a map takes two elements. */
  private static final int MAX_DEPTH = 2 * NestedValue.MAX_DEPTH;

  private static final Pattern BARE_VALUE =
      Pattern.compile("true|false|-?\\d+(\\.\\d+)?(E-?\\d+)?");
  private static final Set<String> TEXTS = Set.of("string", "char", "byte-array");
  private static final ObjectMapper JSON = new ObjectMapper();

  static Element fromXml(ByteBuffer body) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    try {
      // As characters, since the parser would print a fault in the encoding.
      XMLStreamReader in = factory.createXMLStreamReader(new StringReader(textOf(body)));
      in.nextTag();
      return read(in, 0);
    } catch (XMLStreamException e) {
      throw new IllegalArgumentException("The body is not XML, or has a DTD.", e);
    }
  }

  private static Element read(XMLStreamReader in, int depth) throws XMLStreamException {
    checkDepth(depth);
    String name = in.getLocalName();
    var text = new StringBuilder();
    List<Element> children = new ArrayList<>(0);
    while (in.next() != XMLStreamConstants.END_ELEMENT) {
      if (in.isStartElement()) {
        children.add(read(in, depth + 1));
      } else if (in.isCharacters()) {
        text.append(in.getText());
      }
    }
    return new Element(name, text.toString(), children);
  }

  static Element fromJson(ByteBuffer body) {
    try {
      List<Element> roots = read("", JSON.readTree(textOf(body)), -1).children;
      if (roots.size() != 1) {
        throw new IllegalArgumentException(
            "The body must be an object with the one member \"map\".");
      }
      return roots.get(0);
    } catch (IOException e) {
      throw new IllegalArgumentException("The body is not JSON.", e);
    }
  }

  private static Element read(String name, JsonNode node, int depth) {
    checkDepth(depth);
    List<Element> children = new ArrayList<>(0);
    for (Map.Entry<String, JsonNode> member : node.properties()) {
      JsonNode value = member.getValue();
      Iterable<JsonNode> values = value.isArray() ? value : List.of(value);
      values.forEach(each -> children.add(read(member.getKey(), each, depth + 1)));
    }
    return new Element(node.isNull() ? "null" : name, node.asText(), children);
  }

  private static String textOf(ByteBuffer body) {
    return UTF_8.decode(body.duplicate()).toString();
  }

  private static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("The body has over " + NestedValue.MAX_DEPTH + " levels.");
    }
  }

  /** Has no indentation, which would grow with the square of a body's depth. */
  String toXml() {
    var xml = new StringBuilder();
    appendXml(xml);
    return xml.toString();
  }

  private void appendXml(StringBuilder xml) {
    xml.append('<').append(name).append('>');
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      // A control character is written as XStream does, though XML 1.0 has no such reference.
      if ((each < ' ' && each != '\n' && each != '\t')
          || each == '<'
          || each == '>'
          || each == '&') {
        xml.append("&#x").append(Integer.toHexString(each)).append(';');
      } else {
        xml.append(each);
      }
    }
    children.forEach(child -> child.appendXml(xml));
    xml.append("</").append(name).append('>');
  }

  String toJson() {
    return JSON.createObjectNode().set(name, toNode()).toString();
  }

  private JsonNode toNode() {
    JsonNodeFactory nodes = JSON.getNodeFactory();
    if (children.isEmpty()) {
      boolean isBare = !TEXTS.contains(name) && BARE_VALUE.matcher(text).matches();
      return isBare ? nodes.rawValueNode(new RawValue(text)) : nodes.textNode(text);
    }
    Map<String, List<JsonNode>> byName = new LinkedHashMap<>();
    children.forEach(
        child ->
            byName.computeIfAbsent(child.name, absent -> new ArrayList<>(1)).add(child.toNode()));
    ObjectNode members = nodes.objectNode();
    byName.forEach(
        (key, all) ->
            members.set(key, all.size() == 1 ? all.get(0) : nodes.arrayNode().addAll(all)));
    return members;
  }
}
