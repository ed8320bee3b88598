package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.JMSException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A recall that comes while another consumer is taking a message ahead of its application. */
class RecallTest extends BrokerFixture {
  private final AtomicInteger recalls = new AtomicInteger();
  private final AtomicReference<CompletableFuture<Void>> recalled = new AtomicReference<>();
  @AutoClose private HostLink link;
  private PrefetchConsumer taking;
  private PrefetchConsumer other;

  @BeforeEach
  void openBoth() throws JMSException {
    start("");
    fill("q", 1);
    link = broker.broker().connectAs(null, failure -> {});
    taking = open(recalls::incrementAndGet);
    other = open(() -> {});
  }

  private PrefetchConsumer open(Runnable onRecall) {
    ConsumerSpec spec = ConsumerSpec.of(Address.queue("q"), null, false);
    return link.openSession(SessionLink.Mode.DIRECT)
        .openPrefetchConsumer(spec, () -> {}, onRecall, HeapAccount.UNLIMITED);
  }

  private void takeDuringARecall(boolean admitted) {
    taking.prefetch(
        Want.AHEAD,
        bytes -> {
          recalled.set(other.recallOthers());
          return admitted;
        });
  }

  @Test
  void itAsksForThatMessageAndEndsOnceItIsBack() {
    takeDuringARecall(true);
    assertThat(recalls).hasValue(1);

    taking.returnAll();

    assertThat(recalled.get()).isDone();
    assertThat(other.prefetch(Want.NOW, bytes -> true)).isNotNull();
  }

  @Test
  void itEndsAtOnceIfNothingIsTakenAfterAll() {
    takeDuringARecall(false);

    assertThat(recalled.get()).isDone();
  }
}
