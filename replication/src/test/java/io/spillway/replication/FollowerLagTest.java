package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class FollowerLagTest {
  private long applied = 100;
  private long seconds;
  private final FollowerLag lag =
      new FollowerLag(
          () -> applied, () -> TimeUnit.SECONDS.toNanos(seconds), Duration.ofSeconds(1));

  @Test
  void aFollowerThatHasJustStartedMustApplyAllThatItMissed() {
    assertThat(lag.hasCaughtUp()).isFalse();
    lag.leaderHasCommitted(101);
    assertThat(lag.hasCaughtUp()).isFalse();
    applied = 101;
    assertThat(lag.hasCaughtUp()).isTrue();
  }

  @Test
  void afterALongCatchUpItMustAlsoApplyWhatCameMeanwhile() {
    lag.leaderHasCommitted(110);
    seconds = 60;
    applied = 110;
    lag.leaderHasCommitted(120);
    assertThat(lag.hasCaughtUp()).isFalse();
    seconds = 62;
    applied = 120;
    assertThat(lag.hasCaughtUp()).isTrue();
  }

  @Test
  void aFollowerThatStaysASecondBehindABusyLeaderKeepsUp() {
    lag.leaderHasCommitted(applied);
    for (; seconds < 20; seconds++) {
      lag.leaderHasCommitted(applied + 50_000);
      assertThat(lag.hasCaughtUp()).isTrue();
      applied += 50_000;
    }
  }

  @Test
  void aFollowerThatStallsFallsBehind() {
    lag.leaderHasCommitted(100);
    lag.leaderHasCommitted(101);
    seconds = 4;
    assertThat(lag.hasCaughtUp()).isTrue();
    seconds = 5;
    lag.leaderHasCommitted(101);
    assertThat(lag.hasCaughtUp()).isFalse();
  }
}
