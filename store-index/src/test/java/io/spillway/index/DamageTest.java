package io.spillway.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.index.Index.Safety;
import io.spillway.platform.Disk;
import io.spillway.platform.NewerFormatException;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mapdb.DataIO;

class DamageTest {
  private static final int ROWS = 5000;
  private static final int FIRST_PAGE = (int) Metadata.OFFSET;
  private static final int TABLE_LINK = 32_864;

  private final Disk disk = Platform.system().disk();
  @TempDir Path directory;
  private Path file;
  private byte[] bytes;

  @BeforeEach
  void fill() throws IOException {
    try (Index index = open()) {
      Tree tree = index.tree(1, 1, 0);
      LongStream.range(0, ROWS).forEach(key -> tree.put(new long[] {key}));
      index.freeze(new byte[] {1}).write();
    }
    file = directory.resolve("index.pages");
    bytes = Files.readAllBytes(file);
  }

  @Test
  void aFlippedBitInAnyPageIsReportedWithFileAndPage() {
    var random = new Random(1);
    for (int page = 1; page <= (bytes.length - FIRST_PAGE) / Page.BYTES; page++) {
      for (int within : new int[] {0, 5, 9, 15, random.nextInt(Page.BYTES), Page.BYTES - 1}) {
        byte[] damaged = bytes.clone();
        damaged[FIRST_PAGE + (page - 1) * Page.BYTES + within] ^= 1 << random.nextInt(8);
        assertThatThrownBy(() -> use(damaged))
            .isInstanceOf(IndexDamagedException.class)
            .hasMessageContaining(file + " is damaged at page " + page + ":");
      }
    }
  }

  @Test
  @Tag("slow")
  void garbledMapDbBookkeepingIsReportedOrHarmless() throws IOException {
    var random = new Random(2);
    int reported = 0;
    for (int i = 0; i < 300; i++) {
      int at = i % 3 == 0 ? random.nextInt(80) : TABLE_LINK + random.nextInt(130);
      byte[] damaged = bytes.clone();
      damaged[at] ^= random.nextInt(1, 256);
      try {
        use(damaged);
      } catch (IndexDamagedException e) {
        reported++;
      }
    }
    assertThat(reported).isGreaterThan(200);
  }

  @Test
  void aCircleInMapDbsRecordTableIsReported() {
    long slice = DataIO.parity16Set(1 << 16);
    ByteBuffer.wrap(bytes).putLong(TABLE_LINK, slice).putLong((1 << 16) + 8, slice);
    assertThatThrownBy(() -> use(bytes)).isInstanceOf(IndexDamagedException.class);
  }

  @Test
  void aGoodPageInTheWrongPlaceIsReported() {
    int second = FIRST_PAGE + Page.BYTES;
    System.arraycopy(bytes, second, bytes, second + 3 * Page.BYTES, Page.BYTES);
    assertThatThrownBy(() -> use(bytes)).isInstanceOf(IndexDamagedException.class);
  }

  @Test
  void aTruncatedOrForeignFileIsReportedAtOpening() throws IOException {
    byte[] foreign = new byte[bytes.length];
    new Random(3).nextBytes(foreign);
    for (byte[] contents :
        new byte[][] {foreign, Arrays.copyOf(bytes, 100), Arrays.copyOf(bytes, bytes.length - 1)}) {
      Files.write(file, contents);
      Index.checkVersion(disk, directory);
      assertThatThrownBy(this::open).isInstanceOf(IndexDamagedException.class);
    }
    Index.delete(disk, directory);
    try (Index index = open()) {
      assertThat(index.state()).isEmpty();
    }
  }

  @Test
  void aNewerPageFileIsRefusedAndLeftAlone() throws IOException {
    byte[] page = Arrays.copyOfRange(bytes, FIRST_PAGE, FIRST_PAGE + Page.BYTES);
    ByteBuffer.wrap(page).putInt(12, 2);
    Page.seal(Page.METADATA, page);
    System.arraycopy(page, 0, bytes, FIRST_PAGE, Page.BYTES);
    assertRefusedAsNewer(file, bytes);
  }

  @Test
  void aNewerBackupFileIsRefusedAndLeftAlone() throws IOException {
    ByteBuffer header = ByteBuffer.allocate(512).putLong(0x5350494C4C42414BL).putInt(2);
    var checksum = new CRC32C();
    checksum.update(header.array(), 0, 20);
    header.putInt(20, (int) checksum.getValue());
    assertRefusedAsNewer(directory.resolve("index.backup"), header.array());
  }

  private void assertRefusedAsNewer(Path newer, byte[] contents) throws IOException {
    Files.write(newer, contents);
    assertThatThrownBy(() -> Index.checkVersion(disk, directory))
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContaining(newer + " has format version 2");
    assertThatThrownBy(this::open).isInstanceOf(NewerFormatException.class);
    assertThat(newer).hasBinaryContent(contents);
  }

  /** Reads every page of a file with these contents, both before and after MapDB is opened. */
  private void use(byte[] contents) throws IOException {
    Files.write(file, contents);
    try (Index index = open()) {
      for (int pass = 0; pass < 2; pass++) {
        long[] keys = new long[ROWS];
        index.tree(1, 1, 0).scan(new long[] {0}, keys, ROWS);
        assertThat(keys).isEqualTo(LongStream.range(0, ROWS).toArray());
        index.tree(2 + pass, 1, 0).put(new long[] {0});
        index.freeze(new byte[0]).write();
      }
    }
  }

  private Index open() {
    return Index.open(disk, directory, Safety.DOUBLE_WRITE, 1);
  }
}
