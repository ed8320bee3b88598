package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.NameOptions;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OlderServerTest {
  private static Address source(String name, boolean isQueue) {
    return Address.named(NameOptions.resolveForConsumer(name, isQueue), isQueue);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "q?consumer.priority=5",
        "q?consumer.exclusive=true&consumer.priority=5",
        "topic://t?consumer.retroactive=true",
        "q?last-value=true",
        "a,b",
        "a::b",
        "a.*"
      })
  void whatItWouldTakeForANameIsRefused(String name) {
    assertThatThrownBy(() -> OlderServer.checkConsumer(source(name, true)))
        .hasMessageContaining("Upgrade the server");
  }

  @ParameterizedTest
  @ValueSource(strings = {"q", "what?", "q?consumer.exclusive=true", "q?consumer.priority=0"})
  void whatItKnowsIsAllowed(String name) {
    Address queue = source(name, true);

    assertThatCode(
            () -> {
              OlderServer.checkConsumer(queue);
              OlderServer.checkSend(queue, new MessageBuilder(queue).delayed(true).build());
            })
        .doesNotThrowAnyException();
  }
}
