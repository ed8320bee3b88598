package io.spillway.tck;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes outcomes in the XML form that CI servers read. */
final class JunitXmlReport {
  private JunitXmlReport() {}

  static void write(List<Outcome> outcomes, Path file) throws IOException {
    long failures = outcomes.stream().filter(outcome -> outcome.failure() != null).count();
    try (OutputStream out = Files.newOutputStream(file)) {
      XMLStreamWriter xml =
          XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
      xml.writeStartDocument("UTF-8", "1.0");
      xml.writeStartElement("testsuite");
      xml.writeAttribute("name", "Jakarta Messaging TCK");
      xml.writeAttribute("tests", Integer.toString(outcomes.size()));
      xml.writeAttribute("failures", Long.toString(failures));
      xml.writeAttribute("errors", "0");
      xml.writeAttribute("skipped", "0");
      for (Outcome outcome : outcomes) {
        xml.writeCharacters("\n");
        writeCase(xml, outcome);
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException("Cannot write the report " + file + ".", e);
    }
  }

  private static void writeCase(XMLStreamWriter xml, Outcome outcome) throws XMLStreamException {
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", outcome.test().className());
    xml.writeAttribute("name", outcome.test().methodName());
    xml.writeAttribute("time", Double.toString(outcome.time().toMillis() / 1000.0));
    Throwable failure = outcome.failure();
    if (failure != null) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      xml.writeStartElement("failure");
      xml.writeAttribute("message", allowedInXml(outcome.summary()));
      xml.writeCharacters(allowedInXml(trace.toString()));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  /** XML 1.0 has no way to write most control characters, even escaped. */
  private static String allowedInXml(String text) {
    return text.replaceAll("[\\p{Cntrl}&&[^\\t\\r\\n]]", "?");
  }
}
