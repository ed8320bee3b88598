package io.spillway.store.body;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.BodyPointer;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodyFormatTest {
  private static final int BLOCK = BodyLayout.BLOCK_BYTES;
  private static final int SECTION = (int) BodyLayout.SECTION_BYTES;

  private final SplittableRandom random = new SplittableRandom(1);
  private BodyFiles files;

  @BeforeEach
  void open(@TempDir Path directory) {
    files =
        new BodyFiles("m", Platform.system().disk(), directory, 7, Runnable::run, random::nextLong);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK - 1, BLOCK, 3 * BLOCK + 1, SECTION, SECTION + BLOCK + 1})
  void anyPartOfABodyComesBackHoweverItWasCutUp(int length) {
    byte[] bytes = noise(length);

    BodyPointer body = write(files.create(files.newId(), false), bytes);

    assertThat(body.length()).isEqualTo(length);
    assertReads(body, bytes, 0, length);
    for (int i = 0; i < 20; i++) {
      int from = length - random.nextInt(Math.min(length, 4 * BLOCK) + 1);
      assertReads(body, bytes, from, random.nextInt(length - from + 1));
    }
  }

  @Test
  void aRecycledFileHoldsOnlyItsNewBody() throws IOException {
    BodyPointer old = write(files.create(files.newId(), true), noise(10 * BLOCK));
    var id = files.newId();
    Files.move(files.pathOf(old.id()), files.pathOf(id));
    byte[] bytes = noise(BLOCK + 5);

    BodyPointer body = write(files.overwrite(id, true), bytes);

    assertReads(body, bytes, 0, bytes.length);
    assertThat(files.pathOf(id)).hasSize(BodyLayout.PAGE_BYTES + bytes.length);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 9, 13, 25, 40, 47, 64, 71, 4096, 4096 + BLOCK + 4})
  void aFlippedBitIsFound(int offset) throws IOException {
    byte[] bytes = noise(BLOCK + 5);
    BodyPointer body = write(files.create(files.newId(), false), bytes);
    Path path = files.pathOf(body.id());
    byte[] stored = Files.readAllBytes(path);
    stored[offset] ^= 1;
    Files.write(path, stored);

    assertThatThrownBy(() -> assertReads(body, bytes, 0, bytes.length))
        .isInstanceOf(BodyDamagedException.class)
        .hasMessageContaining(path + " is damaged at offset");
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private BodyPointer write(BodyWriter writer, byte[] bytes) {
    for (int at = 0; at < bytes.length; ) {
      int count = Math.min(bytes.length - at, random.nextInt(3 * BLOCK));
      writer.write(bytes, at, count);
      at += count;
    }
    return writer.finish();
  }

  private void assertReads(BodyPointer body, byte[] bytes, int from, int length) {
    byte[] read = new byte[3 + length];
    try (BodyReader reader = files.open(body)) {
      reader.read(from, read, 3, length);
    }
    assertThat(Arrays.mismatch(read, 3, read.length, bytes, from, from + length)).isEqualTo(-1);
  }
}
