package io.spillway.server.convert;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads XML into {@link Node}s, with the JDK's parser. It opens no other file and no URL. */
final class XmlReader extends DefaultHandler {
  static final int MAX_DEPTH = 64;
  static final int MAX_NODES = 50_000;
  static final String INCLUDE = "xi:include";

  private static final String XINCLUDE = "http://www.w3.org/2001/XInclude";
  private static final String NO_DOCTYPE = "http://apache.org/xml/features/disallow-doctype-decl";

  private final Deque<Node> open = new ArrayDeque<>();
  private @Nullable Locator locator;
  private int nodes;

  private XmlReader(Node document) {
    open.push(document);
  }

  /** Returns the document. Throws {@link IllegalArgumentException} with the line of a mistake. */
  static Node read(byte[] xml, Placeholders placeholders) {
    Node document = Node.document(placeholders);
    try {
      SAXParserFactory parsers = SAXParserFactory.newDefaultNSInstance();
      parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      // Only a DTD can declare an entity, so this rules out external ones too.
      parsers.setFeature(NO_DOCTYPE, true);
      parsers.newSAXParser().parse(new ByteArrayInputStream(xml), new XmlReader(document));
      return document;
    } catch (SAXParseException e) {
      String why = String.valueOf(e.getMessage());
      throw new IllegalArgumentException(
          "Line %s: %s"
              .formatted(
                  e.getLineNumber(),
                  why.contains(NO_DOCTYPE)
                      ? "A DOCTYPE is not read. Remove it, and write out its entities."
                      : why),
          e);
    } catch (SAXException | IOException e) {
      throw new IllegalArgumentException("It cannot be read as XML: " + e, e);
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException("This JDK's XML parser cannot turn DTDs off.", e);
    }
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    this.locator = locator;
  }

  @Override
  public void startElement(String namespace, String name, String qualified, Attributes attributes)
      throws SAXParseException {
    nodes += 1 + attributes.getLength();
    if (open.size() > MAX_DEPTH || nodes > MAX_NODES) {
      throw new SAXParseException(
          "A file may have %s elements and attributes, nested %s deep."
              .formatted(MAX_NODES, MAX_DEPTH),
          locator);
    }
    int line = requireNonNull(locator).getLineNumber();
    String known = namespace.equals(XINCLUDE) ? "xi:" + name : name;
    Node element = open.element().add(Node.Kind.ELEMENT, known, line, "");
    for (int i = 0; i < attributes.getLength(); i++) {
      // Where the schema lies says nothing about the broker.
      if (!attributes.getURI(i).equals(XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI)) {
        element.add(Node.Kind.ATTRIBUTE, attributes.getQName(i), line, attributes.getValue(i));
      }
    }
    open.push(element);
  }

  @Override
  public void characters(char[] text, int start, int length) {
    open.element().append(new String(text, start, length));
  }

  @Override
  public void endElement(String namespace, String name, String qualified) {
    open.pop();
  }
}
