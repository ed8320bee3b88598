package io.spillway.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.spi.ToolProvider;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

/** Drives the runner with small classes that have the shapes of the TCK's two forms. */
@Tag("slow")
class TckRunnerTest {
  private static final String JUNIT_FORM =
      """
      package com.sun.ts.tests.jms.core.sample;
      import org.junit.jupiter.api.*;
      public class Annotated {
        jakarta.jms.JMSContext context;
        @BeforeEach public void open() throws Exception {
          context = com.sun.ts.lib.porting.TSJMSObjects.getJMSObjectsInstance()
              .getConnectionFactory("DURABLE_SUB_CONNECTION_FACTORY").createContext("j2ee", "j2ee");
        }
        @AfterEach public void close() { context.close(); }
        @Test public void passes() { Assertions.assertEquals("cts", context.getClientID()); }
        @Test public void fails() { throw new IllegalStateException("<odd \\0 text>"); }
        @Test private boolean helper(String text) { return false; }
      }
      """;
  private static final String JAVATEST_FORM =
      """
      package com.sun.ts.tests.jms.core20.sample;
      public class Plain {
        String user;
        public void setup(String[] args, java.util.Properties p) { user = p.getProperty("user"); }
        public void setupMore() { throw new AssertionError(); }
        public void cleanup() {}
        public void passes() { user.length(); }
        public void hangs() throws Exception { Thread.currentThread().join(); }
      }
      """;

  private final ByteArrayOutputStream console = new ByteArrayOutputStream();
  @TempDir private Path dir;

  @BeforeEach
  void compileSamples() throws IOException {
    Path annotated = Files.writeString(dir.resolve("Annotated.java"), JUNIT_FORM);
    Path plain = Files.writeString(dir.resolve("Plain.java"), JAVATEST_FORM);
    tool("javac", "-proc:none", "-d", dir + "/classes", annotated.toString(), plain.toString());
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private boolean run(String classes, String only, Duration timeLimit) throws Exception {
    var out = new PrintStream(console, true, UTF_8);
    return new TckRunner(TckClasses.parse(dir + "/" + classes), dir, 2, timeLimit, out).run(only);
  }

  @Test
  void bothFormsRunFromAJar() throws Exception {
    tool("jar", "cf", dir + "/tck.jar", "-C", dir + "/classes", ".");

    assertThat(run("tck.jar", "#passes", Duration.ofMinutes(1))).isTrue();
    assertThat(console.toString(UTF_8)).contains("2 of 2 passed");
  }

  @Test
  void aFailureIsPrintedReportedAndFailsTheRun() throws Exception {
    assertThat(run("classes", "Annotated", Duration.ofMinutes(1))).isFalse();

    assertThat(console.toString(UTF_8)).contains("Annotated#fails", "<odd", "1 of 2 passed");
    Element report =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(dir.resolve("TEST-tck.xml").toFile())
            .getDocumentElement();
    assertThat(report.getAttribute("tests")).isEqualTo("2");
    assertThat(report.getElementsByTagName("failure").getLength()).isOne();
  }

  @Test
  void aTestThatHangsFails() throws Exception {
    assertThat(run("classes", "#hangs", Duration.ofMillis(200))).isFalse();
    assertThat(console.toString(UTF_8)).contains("Still running", "0 of 1 passed");
  }

  @Test
  void helpersAreNotTestsAndFindingNoTestIsAFailure() throws Exception {
    assertThat(TckClasses.parse(dir + "/classes").findTests())
        .extracting(TckTest::methodName)
        .containsExactly("fails", "passes", "hangs", "passes");
    assertThat(run("classes", "no such test", Duration.ofMinutes(1))).isFalse();
    assertThatThrownBy(() -> TckClasses.parse(dir + "/missing")).hasMessageContaining("missing");
  }
}
