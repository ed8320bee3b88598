package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.MessageListener;
import jakarta.jms.Topic;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.broker.BrokerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.support.GenericXmlApplicationContext;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.jms.core.JmsTemplate;

/** Runs code and XML on a peer, and then on Spillway with only the manual's table applied. */
@Tag("slow")
class ImportTableTest {
  private static final Path GUIDE = Path.of("../../docs/guides/code-and-spring-xml.md");
  private static final Path SAMPLES = Path.of("src/test/resources/moving");
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `(org\\.apache[\\w.]+\\.(\\w+))` \\| `([\\w.]+\\.(\\w+))` \\|$");

  @TempDir Path directory;

  /** A broker on a loopback port, which it keeps over a restart. */
  private static final class Server implements AutoCloseable {
    private final String url;
    private final Starter starter;
    private AutoCloseable running;

    Server(Starter starter) throws Exception {
      url = "tcp://127.0.0.1:" + LoopbackCluster.freePort();
      this.starter = starter;
      running = starter.start(url);
    }

    Object restart() throws Exception {
      close();
      running = starter.start(url);
      return running;
    }

    @Override
    public void close() {
      assertThatCode(running::close).doesNotThrowAnyException();
    }
  }

  private interface Starter {
    AutoCloseable start(String url) throws Exception;
  }

  private AutoCloseable classic(String url) throws Exception {
    var broker = new BrokerService();
    broker.setDataDirectoryFile(directory.toFile());
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.addConnector(url);
    broker.start();
    return broker::stop;
  }

  private AutoCloseable artemis(String url) throws Exception {
    var configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .addAcceptorConfiguration("loopback", url);
    return new EmbeddedActiveMQ().setConfiguration(configuration).start()::stop;
  }

  private AutoCloseable spillway(String url) {
    return BrokerListener.start("vm://moved?persistent=false&port=" + URI.create(url).getPort());
  }

  private static String sample(String name) throws IOException {
    return Files.readString(SAMPLES.resolve(name));
  }

  private static String moved(String text) throws IOException {
    List<MatchResult> rows = ROW.matcher(Files.readString(GUIDE)).results().toList();
    String result = text;
    for (MatchResult row : rows) {
      result = result.replaceAll(Pattern.quote(row.group(1)) + "\\b", row.group(3));
    }
    for (MatchResult row : rows) {
      result = result.replaceAll("\\b" + row.group(2) + "\\b", row.group(4));
    }
    assertThat(result).doesNotContainIgnoringCase("activemq");
    return result;
  }

  private Object runProgram(String source, Starter broker) throws Exception {
    Path folder = Files.createTempDirectory(directory, "program");
    Path file = Files.writeString(folder.resolve("Shop.java"), source);
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, "-proc:none", file.toString());
    assertThat(status).as("%s", errors).isZero();
    try (var server = new Server(broker);
        var loader =
            new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
      Callable<?> outage = server::restart;
      return loader
          .loadClass("Shop")
          .getMethod("run", String.class, Callable.class)
          .invoke(null, server.url, outage);
    }
  }

  @Test
  void aProgramForClassicGivesTheSameResults() throws Exception {
    String source = sample("ClassicShop.txt");
    List<Object> expected =
        List.of(
            3,
            true,
            "queue://orders orders",
            true,
            true,
            "[{item=[tea, a, 2]}]",
            "[1, 2]",
            Map.of("via", List.of("north", 7)),
            "no text",
            "3 deliveries",
            true,
            "resumed",
            "interrupted",
            "resumed");

    assertThat(runProgram(source, this::classic)).isEqualTo(expected);
    assertThat(runProgram(moved(source), this::spillway)).isEqualTo(expected);
  }

  @Test
  void aProgramForArtemisGivesTheSameResults() throws Exception {
    String source = sample("ArtemisShop.txt");
    List<Object> expected = List.of("tea from orders", "FAILOVER_COMPLETED", "FAILURE_DETECTED");

    assertThat(runProgram(source, this::artemis)).isEqualTo(expected);
    assertThat(runProgram(moved(source), this::spillway)).isEqualTo(expected);
  }

  @Test
  void springXmlForClassicGivesTheSameResults() throws Exception {
    String xml = sample("beans.xml");
    List<Object> expected = List.of("prices", "tea", 3);

    assertThat(runXml(xml, this::classic, "ActiveMQ.DLQ")).isEqualTo(expected);
    assertThat(runXml(moved(xml), this::spillway, "DLQ")).isEqualTo(expected);
  }

  private static List<Object> runXml(String xml, Starter broker, String deadLetterQueue)
      throws Exception {
    var attempts = new AtomicInteger();
    MessageListener failing =
        message -> {
          attempts.incrementAndGet();
          throw new IllegalStateException("Out of stock");
        };
    try (var server = new Server(broker);
        var context = new GenericXmlApplicationContext()) {
      context.load(
          new ByteArrayResource(
              xml.replace("${broker.url}", server.url).getBytes(StandardCharsets.UTF_8)));
      context.getBeanFactory().registerSingleton("listener", failing);
      context.refresh();
      JmsTemplate template = context.getBean(JmsTemplate.class);
      template.setReceiveTimeout(30_000);
      template.convertAndSend("tea");
      Object letter = template.receiveAndConvert(deadLetterQueue);
      return Arrays.asList(
          context.getBean("prices", Topic.class).getTopicName(), letter, attempts.get());
    }
  }

  @Test
  void everyClassInTheTableExists() throws Exception {
    List<MatchResult> rows = ROW.matcher(Files.readString(GUIDE)).results().toList();
    assertThat(rows).hasSizeGreaterThan(15);
    for (MatchResult row : rows) {
      assertThat(Class.forName(row.group(1))).isPublic();
      assertThat(Class.forName(row.group(3))).isPublic();
    }
  }

  @Test
  void everySetterOfThePeersHasACounterpartOrIsListedInTheGuide() throws Exception {
    String missing = Files.readString(GUIDE).split("## What has no counterpart", -1)[1];
    List<String> unlisted = new ArrayList<>();
    for (MatchResult row : ROW.matcher(Files.readString(GUIDE)).results().toList()) {
      if (row.group(2).matches(".*(Factory|Policy)")) {
        Set<String> ours = setters(Class.forName(row.group(3)));
        setters(Class.forName(row.group(1))).stream()
            .filter(
                setter ->
                    !ours.contains(setter)
                        && !missing.contains("`" + setter.split(" ", -1)[0] + "`"))
            .forEach(unlisted::add);
      }
    }
    assertThat(unlisted).isEmpty();
  }

  /**
   * Gives each setter's name, and its parameter's type unless that is a class of the provider's.
   */
  private static Set<String> setters(Class<?> type) {
    Set<String> setters = new HashSet<>();
    for (Method method : type.getMethods()) {
      if (method.getName().matches("set[A-Z].*") && method.getParameterCount() == 1) {
        String parameter = method.getParameterTypes()[0].getName();
        setters.add(method.getName() + " " + (parameter.matches("(org|io)\\..*") ? "" : parameter));
      }
    }
    return setters;
  }

  @Test
  void everySimpleSetterNamesAnOptionThatExists() throws Exception {
    Map<Class<?>, Object> values =
        Map.of(
            boolean.class,
            false,
            int.class,
            1,
            long.class,
            1L,
            double.class,
            1.0,
            String.class,
            "x");
    for (Method method : SpillwayConnectionFactory.class.getMethods()) {
      if (method.getName().matches("set(?!BrokerURL)[A-Z].*")
          && values.containsKey(method.getParameterTypes()[0])) {
        try {
          method.invoke(new SpillwayConnectionFactory(), values.get(method.getParameterTypes()[0]));
        } catch (InvocationTargetException e) {
          assertThat(e.getCause()).as(method.getName()).hasMessageContaining("not safe to ignore");
        }
      }
    }
  }
}
