package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.QUEUE;
import static io.spillway.client.message.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectMessageTest {
  /** An application's class that counts how often it is deserialized. */
  static final class Order implements Serializable {
    private static final long serialVersionUID = 1L;
    static final AtomicInteger READS = new AtomicInteger();

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      READS.incrementAndGet();
      in.defaultReadObject();
    }
  }

  @Test
  void theJdksValuesPassTheDefaultFilter() throws Exception {
    Map<Integer, Integer> sparse = new HashMap<>(16, 0.1f);
    for (int i = 0; i < 1025; i++) {
      sparse.put(i, null);
    }
    for (Object value :
        List.of(
            'c',
            BigDecimal.TEN,
            UUID.randomUUID(),
            ZonedDateTime.parse("2020-01-01T00:00+01:00[Europe/Paris]"),
            // By name, because this module does not read java.sql.
            Class.forName("java.sql.Timestamp").getConstructor(long.class).newInstance(5L),
            EnumSet.of(DayOfWeek.MONDAY),
            List.of(1, 2L, Set.of("a"), Map.of(1.0, true)),
            Arrays.asList("a", null),
            new ArrayList<>(Collections.nCopies(100_000, null)),
            new ConcurrentHashMap<>(Map.of("a", 1)),
            new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
            sparse,
            new long[1000][3],
            new byte[100_000],
            new Serializable[] {int.class, "a"},
            QUEUE)) {
      assertThat(received(value).getObject()).isEqualTo(value);
    }
    assertThat(received(new StringBuffer("b")).getObject()).hasToString("b");
    assertThat((Throwable) received(new IllegalStateException(new IOException("x"))).getObject())
        .hasRootCauseMessage("x");
  }

  @Test
  void aRefusalNamesTheClassAndTheSettingAndRunsNoneOfItsCode() throws Exception {
    int reads = Order.READS.get();
    for (Object value : List.of(new Order(), List.of(new Order()), new Order[] {new Order()})) {
      ObjectMessage message = received(value, "io.spillway.client.mess", "com.example");
      assertThatThrownBy(message::getObject)
          .isInstanceOf(MessageFormatException.class)
          .hasMessageContainingAll(Order.class.getName(), "trustedPackages");
      assertThatThrownBy(() -> message.getBody(Object.class))
          .isInstanceOf(MessageFormatException.class);
      assertThat(message.isBodyAssignableTo(Object.class)).isFalse();
    }
    assertThat(Order.READS).hasValue(reads);
  }

  @Test
  void jdkClassesThatAreNotValuesAreRefused() throws Exception {
    Runnable lambda = (Runnable & Serializable) () -> {};
    for (Object value : List.of(lambda, new File("f"), URI.create("a:b"), Pattern.compile("a"))) {
      assertThatThrownBy(received(value)::getObject).hasMessageContaining("is not trusted");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"io.spillway.client.message", " io.spillway ", "io.spillway.*", "*"})
  void aTrustedPackageIncludesItsSubpackages(String trusted) throws Exception {
    assertThat(received(new Order(), trusted).getObject()).isInstanceOf(Order.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "org.apache.activemq.SERIALIZABLE_PACKAGES",
        "org.apache.activemq.artemis.jms.deserialization.allowlist",
        "org.apache.activemq.artemis.jms.deserialization.whitelist"
      })
  void aPeersSystemPropertyStandsInForTrustedPackages(String key) throws Exception {
    System.setProperty(key, "java.lang, io.spillway.client");
    try {
      assertThat(received(new Order()).getObject()).isInstanceOf(Order.class);
      assertThatThrownBy(received(new Order(), "com.example")::getObject)
          .hasMessageContaining("is not trusted");
    } finally {
      System.clearProperty(key);
    }
  }

  @Test
  void artemissDenyListOverridesAllTrust() throws Exception {
    String key = "org.apache.activemq.artemis.jms.deserialization.denylist";
    System.setProperty(key, "io.spillway.client");
    try {
      assertThatThrownBy(received(new Order(), "*")::getObject).hasMessageContaining(key);
      assertThat(received(1, "*").getObject()).isEqualTo(1);
    } finally {
      System.clearProperty(key);
    }
  }

  @Test
  void onlyReadingTheBodyDeserializes() throws Exception {
    int reads = Order.READS.get();
    ObjectMessage message = received(new Order(), "*");

    assertThat(message.toString()).contains(message.getJMSMessageID());
    assertThat(send(message).bodyLength()).isPositive();
    assertThat(Order.READS).hasValue(reads);

    assertThat(message.getObject()).isNotSameAs(message.getBody(Order.class));
    assertThat(Order.READS).hasValue(reads + 2);
  }

  @Test
  void theSenderGetsBackASnapshotWhateverItsClass() throws Exception {
    ArrayList<Order> orders = new ArrayList<>(List.of(new Order()));
    ObjectMessage message = MESSAGES.createObjectMessage();
    message.setObject(orders);
    orders.clear();
    assertThat((List<?>) message.getObject()).hasSize(1);
  }

  @Test
  void anObjectThatCannotBeSerializedIsRefusedAtOnce() {
    assertThatThrownBy(() -> received(List.of(new Object())))
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining("java.lang.Object");
  }

  @Test
  void depthIsLimitedUnlessEverythingIsTrusted() throws Exception {
    Object nested = null;
    for (int i = 0; i <= BodyFilter.MAX_DEPTH; i++) {
      nested = new Object[] {nested};
    }
    assertThatThrownBy(received(nested)::getObject).hasMessageContaining("nested over 200");
    assertThat(received(nested, "*").getObject()).isNotNull();
  }

  @Test
  void anArrayLongerThanTheBodyCouldHoldIsNotAllocated() throws Exception {
    byte[] body = ObjectCodec.serialize(new long[0]);
    ByteBuffer.wrap(body).putInt(body.length - Integer.BYTES, Integer.MAX_VALUE - 8);
    assertThatThrownBy(withBody(body)::getObject)
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining("too short to hold");
  }

  @Test
  void garbageAndEndlessRecursionAreFormatErrors() throws Exception {
    List<Object> cycle = new ArrayList<>();
    Set<Object> set = new HashSet<>(List.of(cycle));
    cycle.add(cycle);
    for (ObjectMessage message : List.of(received(set), withBody(new byte[] {1, 2, 3, 4}))) {
      assertThatThrownBy(message::getObject).isInstanceOf(MessageFormatException.class);
    }
  }

  @Test
  void classesAreFoundThroughTheContextLoader(@TempDir Path folder) throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Parcel.java"),
            "package app; public class Parcel implements java.io.Serializable {}");
    String[] arguments = {"-proc:none", "-d", folder.toString(), source.toString()};
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(javac.run(System.out, System.err, arguments)).isZero();
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader child = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      Class<?> parcel = child.loadClass("app.Parcel");
      ObjectMessage message = received(parcel.getConstructor().newInstance(), "app");
      assertThatThrownBy(message::getObject)
          .isInstanceOf(MessageFormatException.class)
          .hasMessageContainingAll("app.Parcel", "context class loader");

      Thread.currentThread().setContextClassLoader(child);

      assertThat(message.getObject()).isInstanceOf(parcel);
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  @Test
  void theJvmWideFilterStillApplies(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djdk.serialFilter=!java.math.BigDecimal",
                "-cp",
                System.getProperty("java.class.path"),
                ReadsADecimal.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(child.waitFor(1, TimeUnit.MINUTES)).isTrue();
    } finally {
      child.destroyForcibly();
    }
    assertThat(output).content().contains("default: false, all: false, other: true");
  }

  /** Runs in a JVM of its own, because a JVM-wide filter can be set only once. */
  static final class ReadsADecimal {
    public static void main(String[] arguments) throws JMSException {
      System.out.printf(
          "default: %s, all: %s, other: %s%n",
          received(BigDecimal.TEN).isBodyAssignableTo(Object.class),
          received(BigDecimal.TEN, "*").isBodyAssignableTo(Object.class),
          received(1).isBodyAssignableTo(Object.class));
    }
  }

  private static ObjectMessage received(Object value, String... trusted) throws JMSException {
    ObjectMessage message = MESSAGES.createObjectMessage();
    message.setObject((Serializable) value);
    return (ObjectMessage) new Messages(List.of(trusted), false).decode(send(message), 1, null);
  }

  private static ObjectMessage withBody(byte[] body) {
    EncodedMessage encoded = new MessageBuilder(Address.queue("q")).body(Body.object(body)).build();
    return (ObjectMessage) MESSAGES.decode(encoded, 1, null);
  }
}
