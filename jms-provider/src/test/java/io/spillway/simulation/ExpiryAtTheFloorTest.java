package io.spillway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A volume that is full of expired messages takes new ones again, with nobody's help. */
@Tag("slow")
class ExpiryAtTheFloorTest {
  private static final long FLOOR_BYTES = 8 << 20;
  private static final Duration LIFE = Duration.ofHours(1);
  private static final Address QUEUE = Address.queue("q");

  private final Clerk clerk = new Clerk("diskFloor=8MB");

  @ParameterizedTest
  @ValueSource(ints = {50, 20_000})
  void expiryFreesTheDiskForSenders(int bodyBytes) {
    clerk.machine.disk.setCapacity(FLOOR_BYTES + (6 << 20));
    clerk.rest();
    long expiring = fillToTheFloor(bodyBytes, clerk.machine.clock.millis() + LIFE.toMillis());
    clerk.machine.background().pass(LIFE);
    clerk.rest();

    BrokerAdmin admin = clerk.broker().admin();
    QueueInfo kept = admin.queue(QueueRef.named("ExpiryQueue"));
    assertThat(admin.queue(QueueRef.named("q")).depth()).isZero();
    assertThat(kept.depth()).isPositive().isEqualTo(expiring - kept.counters().dropped());

    // What is still kept makes way as the new messages reach the floor.
    long fresh = 0;
    for (int round = 0; round < 5; round++) {
      fresh += fillToTheFloor(bodyBytes, 0);
      clerk.rest();
    }
    assertThat(fresh).isGreaterThan(expiring / 2);
    assertThat(clerk.backgroundFailures).isEmpty();
  }

  private long fillToTheFloor(int bodyBytes, long expiration) {
    EncodedMessage message =
        new MessageBuilder(QUEUE)
            .persistent(true)
            .expiration(expiration)
            .body(Body.bytes(new byte[bodyBytes]))
            .build();
    long sent = 0;
    try (var sender = new LinkSession(clerk.broker())) {
      try {
        while (true) {
          sender.session.send(QUEUE, message);
          if (++sent % 100 == 0) {
            sender.commit();
            clerk.machine.background().pass(Duration.ofMillis(1));
          }
        }
      } catch (BrokerException e) {
        assertThat(e).hasMessageContaining("diskFloor=8MB");
      }
      sender.commit();
    }
    return sent;
  }
}
