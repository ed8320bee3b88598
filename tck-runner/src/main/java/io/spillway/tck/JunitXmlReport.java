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

/** Writes results in the XML form that CI servers read. */
final class JunitXmlReport {
  private JunitXmlReport() {}

  static void write(List<TestResult> results, Path file) throws IOException {
    long failures = results.stream().filter(result -> result.failure() != null).count();
    try (OutputStream out = Files.newOutputStream(file)) {
      XMLStreamWriter xml =
          XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
      xml.writeStartDocument("UTF-8", "1.0");
      xml.writeStartElement("testsuite");
      xml.writeAttribute("name", "Jakarta Messaging TCK");
      xml.writeAttribute("tests", Integer.toString(results.size()));
      xml.writeAttribute("failures", Long.toString(failures));
      xml.writeAttribute("errors", "0");
      xml.writeAttribute("skipped", "0");
      for (TestResult result : results) {
        xml.writeCharacters("\n");
        writeCase(xml, result);
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException("Cannot write the report " + file + ".", e);
    }
  }

  private static void writeCase(XMLStreamWriter xml, TestResult result) throws XMLStreamException {
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", result.test().className());
    xml.writeAttribute("name", result.test().methodName());
    xml.writeAttribute("time", Double.toString(result.time().toMillis() / 1000.0));
    Throwable failure = result.failure();
    if (failure != null) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      xml.writeStartElement("failure");
      xml.writeAttribute("message", allowedInXml(result.summary()));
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
