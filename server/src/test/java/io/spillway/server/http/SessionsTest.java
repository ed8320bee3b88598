package io.spillway.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.Identity;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionsTest {
  private static final Identity ANN = Identity.named("ann");

  private long nanos = Long.MAX_VALUE - 5; // The clock may wrap.
  private final Sessions sessions = new Sessions(Duration.ofMinutes(30), () -> nanos);

  private void pass(long minutes) {
    nanos += Duration.ofMinutes(minutes).toNanos();
  }

  @Test
  void onlyARenewalPutsOffTheTimeoutAndNoneRevivesASession() {
    String watched = sessions.open(ANN);
    String used = sessions.open(ANN);
    pass(29);
    assertThat(sessions.userOf(watched)).isEqualTo(ANN);
    sessions.renew(used);
    pass(1);
    sessions.renew(watched);
    assertThat(sessions.userOf(watched)).isNull();
    assertThat(sessions.userOf(used)).isEqualTo(ANN);
  }

  @Test
  void aBusySessionEndsAfterTwelveHours() {
    String token = sessions.open(ANN);
    for (int minutes = 0; minutes < 12 * 60; minutes += 20) {
      assertThat(sessions.userOf(token)).isEqualTo(ANN);
      pass(20);
      sessions.renew(token);
    }
    assertThat(sessions.userOf(token)).isNull();
  }

  @Test
  void oneUsersLoginsPushOutOnlyItsOwnLongestUnused() {
    String bob = sessions.open(Identity.named("bob"));
    String busy = sessions.open(ANN);
    String idle = sessions.open(ANN);
    for (int i = 0; i < 2 * Sessions.MAX_SESSIONS; i++) {
      sessions.renew(busy);
      sessions.open(ANN);
    }
    assertThat(sessions.userOf(bob)).isNotNull();
    assertThat(sessions.userOf(busy)).isNotNull();
    assertThat(sessions.userOf(idle)).isNull();
  }

  @Test
  void theirNumberIsBounded() {
    List<String> tokens =
        IntStream.range(0, Sessions.MAX_SESSIONS + 5)
            .mapToObj(i -> sessions.open(Identity.named("u" + i)))
            .toList();
    assertThat(tokens.stream().filter(token -> sessions.userOf(token) == null))
        .isEqualTo(tokens.subList(0, 5));
  }
}
