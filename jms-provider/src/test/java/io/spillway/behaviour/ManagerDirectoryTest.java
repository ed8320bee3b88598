package io.spillway.behaviour;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to an I/O manager between two runs, no message is lost or stranded. */
class ManagerDirectoryTest extends ManagerFixture {
  private static final int MESSAGES = 50;

  @TempDir Path other;

  private void leaveMessagesWithBulk() throws JMSException {
    startWith(declare("bulk", bulk) + ASSIGNED);
    sendTransient("bulk.q", 0, MESSAGES);
    stopBroker();
  }

  @Test
  void aManagerHoldsTheSpillFilesOfItsQueuesAcrossARestart() throws JMSException {
    leaveMessagesWithBulk();

    assertThat(bulk.resolve("spill")).isDirectoryContaining("glob:**.log");
    assertThat(directory.resolve("spill")).isDirectoryNotContaining("glob:**.log");
    assertMessagesAreThere(declare("bulk", bulk) + ASSIGNED);
  }

  @Test
  void aFirstStartNeedsAnEmptyDirectory() throws IOException {
    Files.writeString(other.resolve("notes.txt"), "mine");
    startWith("");

    assertRefused(declare("bulk", bulk.resolve("unmounted")), "does not exist");
    assertRefused(declare("bulk", other), "holds other files");
  }

  @Test
  void anUnmountedVolumeStopsTheStart() throws Exception {
    leaveMessagesWithBulk();

    assertRefused(declare("bulk", other), "has no intact 'manager' file. Mount its volume");
    assertRefused(declare("bulk", other.resolve("gone")), "does not exist. Mount its volume");
    assertMessagesAreThere(declare("bulk", bulk) + ASSIGNED);
  }

  @Test
  void anotherStoresDirectoryStopsTheStart(@TempDir Path otherStore) throws Exception {
    new TestBroker(otherStore, declare("bulk", other).substring(1)).close();
    leaveMessagesWithBulk();

    assertRefused(declare("bulk", other), "belongs to another store");
    assertRefused(declare("bulk", bulk) + declare("more", other), "belongs to another store");
  }

  @Test
  void swappedDirectoriesStopTheStart() throws IOException {
    startWith(declare("a", bulk) + declare("b", other));

    assertRefused(declare("a", other) + declare("b", bulk), "belongs to I/O manager 'b'");
  }

  @Test
  void aManagerCanBeMovedAndRenamedAndItsOldCopyIsRefused() throws Exception {
    leaveMessagesWithBulk();
    for (Path file : tree(bulk).subList(1, tree(bulk).size())) {
      Files.copy(file, other.resolve(bulk.relativize(file)));
    }

    assertMessagesAreThere(declare("slow", other) + "&ioManager=slow");
    assertRefused(declare("slow", bulk), "one of them is an older copy");
  }

  @Test
  void aManagerCanBeDroppedOnlyOnceItIsEmpty() throws Exception {
    leaveMessagesWithBulk();

    assertRefused("", "still holds messages. Keep ioManager.bulk.dir");
    assertMessagesAreThere(declare("bulk", bulk));
    startWith("");

    assertThat(bulk).isEmptyDirectory();
  }

  @Test
  void aLostVolumeCanBeGivenUp() throws Exception {
    startWith(declare("bulk", bulk) + ASSIGNED);
    fill("bulk.q", MESSAGES);
    stopBroker();
    Files.delete(bulk.resolve("manager"));

    Path record = directory.resolve("managers").resolve("bulk");
    assertRefused("", "delete " + record);
    Files.delete(record.resolve("manager"));
    assertMessagesAreThere(declare("bulk", other) + ASSIGNED);
  }

  @Test
  void aQueueStaysWithItsSpilledMessagesAndThenMoves() throws JMSException {
    startWith("");
    sendTransient("bulk.q", 0, MESSAGES);

    startWith(declare("bulk", bulk) + ASSIGNED);
    sendTransient("bulk.q", MESSAGES, 2 * MESSAGES);
    sendTransient("stays", 0, MESSAGES); // Its spill files then still define the other queue.
    assertThat(drain("bulk.q")).isEqualTo(range(0, 2 * MESSAGES));
    leaveMessagesWithBulk();

    assertThat(bulk.resolve("spill")).isDirectoryContaining("glob:**.log");
    assertMessagesAreThere(declare("bulk", bulk) + ASSIGNED);
    assertThat(drain("stays")).isEqualTo(range(0, MESSAGES));
  }

  private void assertMessagesAreThere(String options) throws JMSException {
    startWith(options);
    assertThat(receive("bulk.q", MESSAGES)).isEqualTo(range(0, MESSAGES));
    assertThat(depth("bulk.q")).isZero();
  }

  private void assertRefused(String options, String cause) throws IOException {
    stopBroker();
    Map<Path, Long> before = sizes();

    assertThatThrownBy(() -> startWith(options)).hasMessageContaining(cause);
    assertThat(sizes()).isEqualTo(before);
  }

  private Map<Path, Long> sizes() throws IOException {
    return Stream.of(tree(directory), tree(bulk), tree(other))
        .flatMap(List::stream)
        .filter(file -> !file.endsWith("reserve"))
        .collect(toMap(file -> file, file -> file.toFile().length()));
  }

  private static List<Path> tree(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.toList();
    }
  }
}
