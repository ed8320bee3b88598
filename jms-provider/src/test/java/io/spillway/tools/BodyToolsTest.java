package io.spillway.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tools and the admin interface, on a store whose large bodies lie with an I/O manager. */
class BodyToolsTest {
  private static final int BODY_CHARS = 300_000;

  @TempDir Path directory;
  private Path store;
  private Path bulk;
  private Path copy;

  @BeforeEach
  void nameDirectories() throws IOException {
    store = directory.resolve("store");
    bulk = Files.createDirectory(directory.resolve("bulk"));
    copy = directory.resolve("copy");
  }

  private SpillwayConnectionFactory original() {
    return new SpillwayConnectionFactory(
        "vm://bodies?jmx=false&bodyFileThreshold=1KB&ioManager=bulk&ioManager.bulk.dir=%s&dataDir=%s"
            .formatted(bulk, store));
  }

  private static String body(int number) {
    return ("<" + number + ">").repeat(BODY_CHARS).substring(0, BODY_CHARS);
  }

  private static List<String> bodies(int... numbers) {
    return IntStream.of(numbers).mapToObj(BodyToolsTest::body).toList();
  }

  /** Leaves the bodies 1 to 3 in the store, and the record of one that has been consumed. */
  private void fill() {
    try (var factory = original();
        JMSContext jms = factory.createContext()) {
      bodies(0, 1, 2, 3).forEach(body -> jms.createProducer().send(jms.createQueue("q"), body));
      assertThat(jms.createConsumer(jms.createQueue("q")).receiveBodyNoWait(String.class))
          .isEqualTo(body(0));
    }
  }

  private static List<String> drain(Path dataDir) {
    try (var factory = new SpillwayConnectionFactory("vm://copy?jmx=false&dataDir=" + dataDir);
        JMSContext jms = factory.createContext()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"));
      return Stream.generate(() -> consumer.receiveBodyNoWait(String.class))
          .takeWhile(Objects::nonNull)
          .toList();
    }
  }

  private Path fileOf(int number) throws IOException {
    try (Stream<Path> files = Files.list(bulk.resolve("bodies"))) {
      for (Path file : files.toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(body(number))) {
          return file;
        }
      }
    }
    throw new AssertionError("No file has body " + number);
  }

  private static void flipByte(Path file, long offset) throws IOException {
    try (var open = new RandomAccessFile(file.toFile(), "rw")) {
      open.seek(offset);
      open.write('!');
    }
  }

  @Test
  void checkReportsDamagedMissingAndOrphanBodiesAndSalvageSavesTheRest() throws IOException {
    fill();
    assertThat(StoreTools.check(store, Progress.NONE))
        .returns(true, CheckReport::isSound)
        .returns(3L, CheckReport::soundBodies);
    Path damaged = fileOf(1);
    Path missing = fileOf(3);
    Path orphan = Files.move(missing, missing.resolveSibling("0".repeat(32) + ".body"));
    flipByte(damaged, 250_000);

    CheckReport report = StoreTools.check(store, Progress.NONE);

    assertThat(report.isSound()).isFalse();
    assertThat(report.orphanBodies()).containsExactly(orphan);
    assertThat(report.damage())
        .allSatisfy(
            it ->
                assertThat(it.affected())
                    .singleElement()
                    .asString()
                    .endsWith("of queue 'q' is lost."))
        .extracting(it -> Map.entry(it.file(), it.offset()))
        .containsExactlyInAnyOrder(Map.entry(damaged, 4096L + 3 * 65_536), Map.entry(missing, 0L));
    assertThat(StoreTools.salvage(store, copy, Progress.NONE)).hasToString(report.toString());
    assertThat(StoreTools.check(copy, Progress.NONE).isSound()).isTrue();
    assertThat(drain(copy)).isEqualTo(bodies(2));
  }

  @Test
  void anExportCarriesTheBodies() {
    fill();
    String export = export();

    assertThat(export).startsWith("spillway-export version=3");
    assertThat(export.lines()).allMatch(line -> line.length() < BODY_CHARS);
    assertThat(importText(export)).isEqualTo(3);
    assertThat(drain(copy)).isEqualTo(bodies(1, 2, 3));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "(?m)^body .*\\n | '' | lacks 196608 bytes of its body",
        "(?m)^body .*\\n | $0$0 | goes past the end of a body"
      })
  void anImportRefusesABodyThatIsNotWhole(String pattern, String replacement, String cause) {
    fill();
    String edited = export().replaceFirst(pattern, replacement);

    assertThatThrownBy(() -> importText(edited)).hasMessageContaining(cause);
    assertThat(directory).isDirectoryNotContaining("glob:**copy*");
  }

  @Test
  void aDamagedBodyFailsAnExportAndIsShownAsDamaged() throws Exception {
    fill();
    Path damaged = fileOf(1);
    flipByte(damaged, 5000);

    assertThatThrownBy(this::export).hasMessageContaining(damaged + " is damaged at offset 4096");
    try (var factory = original();
        BrokerAdmin admin = factory.createAdmin()) {
      assertThatThrownBy(() -> admin.backup(bulk.resolve("copy").toString()))
          .hasMessageContaining("those of its I/O managers");
      List<MessageInfo> page = admin.browse(QueueRef.named("q"), "", "", 10).messages();
      assertThat(page.get(0).body()).contains("cannot be shown", damaged.toString());
      assertThat(page.get(1).body()).isEqualTo(body(2).substring(0, 256));
      assertThat(page).allMatch(it -> it.truncated() && it.fullSize() > BODY_CHARS);
      assertThat(admin.overview().bodyFiles()).isEqualTo(3);
      admin.purge(QueueRef.named("q"), Selection.at(page.get(0).position()));
      assertThat(admin.overview().bodyBytes()).isEqualTo(2 * BODY_CHARS);
      admin.backup(copy.toString());
    }
    assertThat(drain(copy)).isEqualTo(bodies(2, 3));
  }

  @Test
  void anExportThatMeetsALostBodyAdvisesASalvageWhoseStoreExports() throws IOException {
    fill();
    Path damaged = fileOf(1);
    Path missing = fileOf(3);
    Files.delete(missing);
    assertThatThrownBy(this::export).hasMessageContainingAll(missing + " is missing", "'salvage'");
    flipByte(damaged, 5000);
    assertThatThrownBy(this::export)
        .hasMessageContainingAll(damaged + " is damaged at offset 4096", "'salvage'");

    Path salvaged = directory.resolve("salvaged");
    StoreTools.salvage(store, salvaged, Progress.NONE);
    store = salvaged;

    assertThat(importText(export())).isEqualTo(1);
    assertThat(drain(copy)).isEqualTo(bodies(2));
  }

  @Test
  void aBackupReportsDamagedBodiesAndKeepsEverythingElse() throws Exception {
    fill();
    Files.delete(fileOf(3));
    flipByte(fileOf(1), 5000);

    try (var factory = original();
        BrokerAdmin admin = factory.createAdmin()) {
      assertThatThrownBy(() -> admin.backup(copy.toString()))
          .hasMessageContainingAll("has been made", "2 in all", bulk.toString());
    }
    try (var factory = new SpillwayConnectionFactory("vm://copy?jmx=false&dataDir=" + copy);
        JMSContext jms = factory.createContext();
        BrokerAdmin admin = factory.createAdmin()) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"));
      assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("is missing");
      assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo(body(2));
      assertThatThrownBy(consumer::receiveNoWait).hasMessageContaining("is missing");
      assertThat(admin.queue(QueueRef.named("DLQ")).depth()).isEqualTo(2);
    }
  }

  @Test
  void aMapInAFileIsShownAsAMap() throws JMSException {
    try (var factory = original();
        JMSContext jms = factory.createContext();
        BrokerAdmin admin = factory.createAdmin()) {
      jms.createProducer().send(jms.createQueue("q"), Map.of("text", "x".repeat(5000)));

      assertThat(admin.find(QueueRef.named("q"), Selection.ALL).body())
          .isEqualTo("text=" + "x".repeat(5000));
    }
  }

  @Tag("slow")
  @Test
  void aBackupUnderTrafficHasEveryBodyThatItsJournalPointsTo() {
    var stop = new AtomicBoolean();
    try (var factory = original();
        JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      bodies(0, 1, 2).forEach(body -> jms.createProducer().send(jms.createQueue("q"), body));
      jms.commit();
      var traffic = CompletableFuture.runAsync(() -> rotate(jms, stop));
      try {
        for (int i = 0; i < 5; i++) {
          StoreTools.backup("bodies", directory.resolve("backup" + i), Progress.NONE);
        }
      } finally {
        stop.set(true);
        traffic.join();
      }
    }

    for (int i = 0; i < 5; i++) {
      Path backup = directory.resolve("backup" + i);
      assertThat(StoreTools.check(backup, Progress.NONE).orphanBodies()).isEmpty();
      assertThat(drain(backup)).containsExactlyInAnyOrderElementsOf(bodies(0, 1, 2));
    }
  }

  /** Replaces each message with a new one, so that files come and go and three always exist. */
  private static void rotate(JMSContext jms, AtomicBoolean stop) {
    JMSConsumer consumer = jms.createConsumer(jms.createQueue("q"));
    while (!stop.get()) {
      jms.createProducer().send(jms.createQueue("q"), consumer.receiveBody(String.class));
      jms.commit();
    }
  }

  private String export() {
    var out = new ByteArrayOutputStream();
    StoreTools.export(store, out, Progress.NONE);
    return out.toString(StandardCharsets.UTF_8);
  }

  private long importText(String text) {
    return StoreTools.importInto(
        copy, new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), Progress.NONE);
  }
}
