package io.spillway.broker.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupBacklogsTest {
  private static final long END = 10_000;

  private final Cursor cursor = new Cursor(null);

  @BeforeEach
  void scanToTheEnd() {
    cursor.advance(END);
  }

  /** Returns how many keys the cursor must scan before it is back at the end. */
  private int rescan() {
    int scanned = 0;
    for (; cursor.at(0) < END; scanned++) {
      cursor.skip(cursor.at(0));
    }
    return scanned;
  }

  private static SkippedKeys range(long first, long last) {
    return SkippedKeys.of(first).plus(SkippedKeys.of(last));
  }

  @Test
  void aShortStretchIsScannedAgainAtOnce() {
    cursor.revisitGradually(1, range(100, 199));

    assertThat(cursor.groupBacklogs()).isNull();
    assertThat(rescan()).isEqualTo(100);
  }

  @Test
  void aLongStretchIsScannedAgainInWindowsThatDouble() {
    cursor.revisitGradually(1, range(0, 499));
    assertThat(rescan()).isZero();

    List<Integer> windows = new ArrayList<>();
    for (GroupBacklogs left = cursor.groupBacklogs(); left != null; left = cursor.groupBacklogs()) {
      left.revisitWindow(left.first(stretch -> true));
      windows.add(rescan());
    }

    assertThat(windows).containsExactly(16, 32, 64, 128, 256, 4);
  }

  @Test
  void aGroupThatFailsAgainStartsOverWithASmallWindow() {
    cursor.revisitGradually(1, range(0, 999));
    GroupBacklogs backlogs = cursor.groupBacklogs();
    backlogs.revisitWindow(backlogs.first(stretch -> true));

    cursor.revisitGradually(1, range(10, 1999));

    assertThat(backlogs.first(stretch -> true))
        .isEqualTo(new GroupBacklogs.Stretch(1, 10, 2000, 16));
  }

  @Test
  void withTooManyStretchesTheOldestIsScannedAgainAndNotLost() {
    cursor.revisitGradually(0, range(0, 299));
    for (int group = 1; group <= 256; group++) {
      cursor.revisitGradually(group, range(1000, 1999));
    }

    assertThat(cursor.at(0)).isZero();
    assertThat(rescan()).isEqualTo(300);
  }
}
