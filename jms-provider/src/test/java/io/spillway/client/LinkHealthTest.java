package io.spillway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.BrokerException;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LinkHealthTest {
  private final LinkHealth health = new LinkHealth();
  private final BrokerException failure =
      new BrokerException(BrokerException.Reason.UNAVAILABLE, "the disk failed");

  @Test
  void aListenerHearsOfAFailureOnAThreadOfItsOwn() {
    CompletableFuture<Thread> told = new CompletableFuture<>();
    health.setListener(exception -> told.complete(Thread.currentThread()));
    health.fail(failure);

    assertThat(told).succeedsWithin(Duration.ofMinutes(2)).isNotSameAs(Thread.currentThread());
    assertThatThrownBy(health::check).isInstanceOf(JMSException.class).hasCause(failure);
  }

  @Test
  void aListenerThatIsSetLateStillHears() {
    CompletableFuture<JMSException> told = new CompletableFuture<>();
    health.fail(failure);
    health.setListener(told::complete);

    assertThat(told.thenApply(JMSException::getMessage))
        .succeedsWithin(Duration.ofMinutes(2))
        .isEqualTo("the disk failed");
  }
}
