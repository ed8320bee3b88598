package io.spillway.broker.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index;
import io.spillway.message.Address;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which ids give way when there are too many in all. */
class DuplicateIdIndexTest {
  private static final int WINDOW = 2000;
  private static final int CAPACITY = 5000;

  private DuplicateIdIndex ids;

  @BeforeEach
  void open(@TempDir Path directory) {
    Index index = Index.open(Platform.system().disk(), directory, Index.Safety.SCRATCH, 64);
    ids = new DuplicateIdIndex(index, WINDOW);
  }

  @AfterEach
  void close() {
    ids.close();
  }

  private static DuplicateId id(String queue, int number) {
    return DuplicateId.of(Address.queue(queue), "id" + number);
  }

  private void commit(String queue, int count) {
    for (int number = 0; number < count; number++) {
      ids.claim(1, id(queue, number));
    }
    ids.decide(1, true, CAPACITY);
  }

  private boolean knows(String queue, int number) {
    return ids.ownerOf(id(queue, number)) == DuplicateIdIndex.COMMITTED;
  }

  @Test
  void theLargestWindowsGiveWayFirst() {
    commit("payments", 10);
    for (int queue = 0; queue < 4; queue++) {
      commit("clicks" + queue, WINDOW);
    }

    assertThat(ids.size()).isEqualTo(CAPACITY);
    assertThat(ids.forgottenEarly()).isEqualTo(10 + 4 * WINDOW - CAPACITY);
    assertThat(knows("payments", 0)).isTrue();
    assertThat(knows("clicks0", 0)).isFalse();
    assertThat(knows("clicks0", WINDOW - 1000)).isTrue();
  }

  @Test
  void amongSmallWindowsTheOldestIdGoes() {
    for (int queue = 0; queue < CAPACITY; queue++) {
      commit("reply" + queue, 1);
    }
    commit("payments", 10);

    assertThat(ids.size()).isEqualTo(CAPACITY);
    assertThat(knows("payments", 0)).isTrue();
    assertThat(knows("reply9", 0)).isFalse();
    assertThat(knows("reply10", 0)).isTrue();
  }
}
