package io.spillway.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreToolsTest {
  private static final String ODD_NAME = "../a b/\u00e9\n%+\ud800";

  @TempDir Path directory;
  private Path store;
  private Path copy;

  @BeforeEach
  void nameDirectories() {
    store = directory.resolve("store");
    copy = directory.resolve("copy");
  }

  @Test
  void aSoundStoreIsReportedSoundWithProgress() throws IOException {
    fill(200);
    Map<Path, String> before = contents(store);
    List<Long> steps = new ArrayList<>();

    CheckReport report = StoreTools.check(store, (done, total) -> steps.add(total - done));

    assertThat(report.isSound()).isTrue();
    assertThat(report.soundRecords()).isGreaterThan(200);
    assertThat(steps).hasSizeGreaterThan(2).endsWith(0L);
    assertThat(contents(store)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 17, 199})
  void aFlippedByteIsLocatedAndSalvageSavesTheRest(int victim) throws IOException {
    List<String> ids = fill(200);
    Path file = flipByteIn("<" + victim + ">");
    Map<Path, String> before = contents(store);

    CheckReport report = StoreTools.salvage(store, copy, Progress.NONE);

    assertThat(report.toString()).isEqualTo(StoreTools.check(store, Progress.NONE).toString());
    assertThat(report.damage())
        .singleElement()
        .satisfies(
            damage -> {
              assertThat(damage.file()).isEqualTo(file);
              assertThat(
                      text(file)
                          .substring(
                              (int) damage.offset(), (int) (damage.offset() + damage.length())))
                  .contains("=" + victim + ">");
              assertThat(damage.affected())
                  .containsExactly("Message '" + ids.get(victim) + "' of queue 'orders' is lost.");
            });
    assertThat(contents(store)).isEqualTo(before);
    assertThat(drain(copy, "orders"))
        .isEqualTo(
            IntStream.range(0, 200)
                .filter(i -> i != victim)
                .mapToObj(StoreToolsTest::body)
                .toList());
  }

  @Test
  void mapsAndListsSurviveAnExportAndAnImport() {
    Object order = Map.of("lines", List.of("tea", 2));
    with(
        store,
        jms -> {
          var message = jms.createMapMessage();
          message.setObject("order", order);
          message.setObjectProperty("order", order);
          jms.createProducer().send(jms.createQueue("orders"), message);
        });

    importText(export(store));

    with(
        copy,
        jms -> {
          var message = jms.createConsumer(jms.createQueue("orders")).receiveNoWait();
          assertThat(message.getObjectProperty("order")).isEqualTo(order);
          assertThat(message.getBody(Object.class)).isEqualTo(Map.of("order", order));
        });
  }

  @Test
  void damageToAConsumedMessageCostsNothing() throws IOException {
    fill(10);
    with(store, jms -> jms.createConsumer(jms.createQueue("orders")).receiveNoWait());
    flipByteIn("<0>");

    assertThat(StoreTools.check(store, Progress.NONE).damage().get(0).affected())
        .containsExactly("Nothing here was still needed.");
  }

  @Test
  void messagesWhoseQueueLostItsNameAreSalvagedUnderAnother() throws IOException {
    fill(3);
    flipByteIn("orders");

    assertThat(StoreTools.salvage(store, copy, Progress.NONE).toString())
        .contains("The name of a queue");
    String name =
        export(copy)
            .lines()
            .filter(line -> line.startsWith("queue name=salvaged."))
            .findFirst()
            .orElseThrow()
            .substring("queue name=".length());
    assertThat(drain(copy, name)).containsExactly(body(0), body(1), body(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "truncated", "garbage", "header"})
  void aRuinedSegmentIsNamedAndTheOthersAreSaved(String ruin) throws IOException {
    fill(200);
    Path file = store.resolve("journal/0000000002.log");
    byte[] bytes = Files.readAllBytes(file);
    switch (ruin) {
      case "truncated" -> bytes = Arrays.copyOf(bytes, bytes.length / 2);
      case "garbage" -> new Random(1).nextBytes(bytes);
      default -> bytes[3] ^= 1;
    }
    Files.write(file, bytes);
    if (ruin.equals("missing")) {
      Files.delete(file);
    }
    String left = String.join("", contents(store.resolve("journal")).values());

    CheckReport report = StoreTools.salvage(store, copy, Progress.NONE);

    assertThat(report.damage()).isNotEmpty().allMatch(damage -> damage.file().equals(file));
    assertThat(drain(copy, "orders"))
        .hasSizeGreaterThan(100)
        .isEqualTo(
            IntStream.range(0, 200).mapToObj(StoreToolsTest::body).filter(left::contains).toList());
  }

  @Test
  void anExportKeepsIdsOrderPropertiesDelaysAndSubscriptions() throws Exception {
    List<String> ids = new ArrayList<>();
    with(
        store,
        jms -> {
          Topic topic = jms.createTopic("prices");
          jms.createSharedDurableConsumer(topic, ODD_NAME, "pence > 1").close();
          jms.createProducer().setProperty("pence", 2).send(topic, "tea");
          jms.createProducer().setDeliveryDelay(3_600_000).send(jms.createQueue(ODD_NAME), "later");
          for (int priority : List.of(4, 9, 4)) {
            Message message = jms.createTextMessage("p" + priority);
            jms.createProducer()
                .setPriority(priority)
                .setProperty("n", ids.size())
                .send(jms.createQueue(ODD_NAME), message);
            ids.add(message.getJMSMessageID());
          }
        });
    String exported = export(store);
    String edited = "\ufeff\r\n" + exported.replace("\n", "  \r\n\r\n").replace("=true", "=TRUE");

    assertThat(importText(edited)).isEqualTo(5);
    assertThat(export(copy)).isEqualTo(exported);
    with(
        copy,
        jms -> {
          JMSConsumer consumer = jms.createConsumer(jms.createQueue(ODD_NAME));
          for (int n : List.of(1, 0, 2)) {
            Message message = consumer.receiveNoWait();
            assertThat(message.getJMSMessageID()).isEqualTo(ids.get(n));
            assertThat(message.getIntProperty("n")).isEqualTo(n);
            assertThat(message.getJMSRedelivered()).isFalse();
          }
          assertThat(consumer.receiveNoWait()).isNull();
          Topic topic = jms.createTopic("prices");
          jms.createProducer().setProperty("pence", 1).send(topic, "water");
          JMSConsumer subscriber = jms.createSharedDurableConsumer(topic, ODD_NAME, "pence > 1");
          assertThat(subscriber.receiveBodyNoWait(String.class)).isEqualTo("tea");
          assertThat(subscriber.receiveNoWait()).isNull();
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "version=2|version=4|Line 1",
        "name=orders|nom=orders|Line 2",
        "name=orders|name=caf\ufffd|the field name is not UTF-8",
        "data=|data=AAAA|Line 3",
        "deliveries=0|deliveries=x|Line 3",
        "messages=3|messages=4|Line 6",
        "end queues=1 messages=3|''|stops before its 'end' line"
      })
  void aBadImportSaysWhereAndLeavesNothing(String good, String bad, String expected) {
    fill(3);
    String text = export(store).replace(good, bad);

    assertThatThrownBy(() -> importText(text))
        .isInstanceOf(StoreToolException.class)
        .hasMessageContaining(expected);
    assertThat(directory.toFile().list()).containsExactly("store");
  }

  @Test
  void aMessageThatIsDelayedForEverCanBeImported() {
    with(
        store,
        jms ->
            jms.createProducer().setDeliveryDelay(Long.MAX_VALUE).send(jms.createQueue("q"), ""));
    String exported = export(store);

    importText(exported);

    assertThat(export(copy)).isEqualTo(exported).contains("notBefore=" + Long.MAX_VALUE);
  }

  @Test
  void aNameThatIsTypedIntoAnExportNeedsNoEscapes() {
    fill(3);

    importText(export(store).replace("name=orders", "name=注文.é"));

    assertThat(export(copy)).contains("queue name=%E6%B3%A8%E6%96%87.%C3%A9\n");
  }

  @Test
  void directoriesThatWillNotDoAreRefusedByName() {
    fill(1);
    assertThatThrownBy(() -> StoreTools.check(copy, Progress.NONE))
        .hasMessageContaining("has no journal");
    assertThatThrownBy(() -> StoreTools.salvage(store, store, Progress.NONE))
        .hasMessageContaining("is not empty");
    assertThatThrownBy(() -> StoreTools.backup("nobody", copy, Progress.NONE))
        .hasMessageContaining("No broker named 'nobody'");
    with(
        store,
        jms -> assertThatThrownBy(() -> export(store)).hasMessageContaining("in use by a broker"));
    assertThat(directory.toFile().list()).containsExactly("store");
  }

  @Test
  @Tag("slow")
  void aBackupUnderLoadHoldsEachMessageExactlyOnce() throws Exception {
    fill(300);
    var moves = new AtomicLong();
    var stop = new AtomicBoolean();
    with(
        store,
        jms -> {
          CompletableFuture<Void> load = CompletableFuture.runAsync(() -> rotate(jms, moves, stop));
          try {
            for (int i = 0; i < 3; i++) {
              // Each step waits for more than a segment of traffic, so that reclaim would love to
              // run.
              StoreTools.backup(
                  "store",
                  directory.resolve("backup" + i),
                  (done, total) -> awaitMore(moves, done < 4 ? 100 : 0));
            }
          } finally {
            stop.set(true);
            load.join();
          }
        });

    for (int i = 0; i < 3; i++) {
      assertThat(drain(directory.resolve("backup" + i), "orders"))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 300).mapToObj(StoreToolsTest::body).toList());
    }
  }

  private static void rotate(JMSContext parent, AtomicLong moves, AtomicBoolean stop) {
    try (JMSContext jms = parent.createContext(JMSContext.SESSION_TRANSACTED)) {
      Queue orders = jms.createQueue("orders");
      JMSConsumer consumer = jms.createConsumer(orders);
      while (!stop.get()) {
        jms.createProducer().send(orders, consumer.receive());
        jms.commit();
        moves.incrementAndGet();
      }
    }
  }

  private static void awaitMore(AtomicLong counter, int more) {
    long goal = counter.get() + more;
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(2))
        .until(() -> counter.get() >= goal);
  }

  private static String body(int number) {
    return "<" + number + ">" + "x".repeat(1000) + "</" + number + ">";
  }

  private List<String> fill(int count) {
    List<String> ids = new ArrayList<>();
    with(
        store,
        jms -> {
          for (int i = 0; i < count; i++) {
            Message message = jms.createTextMessage(body(i));
            jms.createProducer().send(jms.createQueue("orders"), message);
            ids.add(message.getJMSMessageID());
          }
        });
    return ids;
  }

  private static List<String> drain(Path dataDir, String queue) {
    List<String> bodies = new ArrayList<>();
    with(
        dataDir,
        jms -> {
          JMSConsumer consumer = jms.createConsumer(jms.createQueue(queue));
          Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
              .takeWhile(Objects::nonNull)
              .forEach(bodies::add);
        });
    return bodies;
  }

  private interface Work {
    void run(JMSContext jms) throws JMSException;
  }

  private static void with(Path dataDir, Work work) {
    try (var factory =
            new SpillwayConnectionFactory(
                "vm://" + dataDir.getFileName() + "?journalFileSize=64KB&dataDir=" + dataDir);
        JMSContext jms = factory.createContext()) {
      work.run(jms);
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }

  private static String export(Path dataDir) {
    var out = new ByteArrayOutputStream();
    StoreTools.export(dataDir, out, Progress.NONE);
    return out.toString(StandardCharsets.UTF_8);
  }

  private long importText(String text) {
    return StoreTools.importInto(
        copy, new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), Progress.NONE);
  }

  /** Changes the first byte of the first place in the journal that has this text. */
  private Path flipByteIn(String marker) throws IOException {
    Path file =
        contents(store.resolve("journal")).entrySet().stream()
            .filter(each -> each.getValue().contains(marker))
            .findFirst()
            .orElseThrow()
            .getKey();
    byte[] bytes = Files.readAllBytes(file);
    bytes[text(file).indexOf(marker)] ^= 1;
    return Files.write(file, bytes);
  }

  private static Map<Path, String> contents(Path root) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file, text(file));
      }
    }
    return contents;
  }

  private static String text(Path file) throws IOException {
    return Files.readString(file, StandardCharsets.ISO_8859_1);
  }
}
