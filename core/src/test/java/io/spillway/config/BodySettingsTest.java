package io.spillway.config;

import static io.spillway.config.Units.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class BodySettingsTest {
  private static BrokerSettings inASmallHeap(String key, String value) {
    return new BrokerSettings("b", Settings.none().with(key, value), 64 * MB);
  }

  @Test
  void onlyWhatIsHeldWholeMustFitTheHeap() {
    BrokerSettings settings = inASmallHeap("maxMessageSize", "1GB");

    assertThat(settings.maxMessageSize()).isEqualTo(1024 * MB);
    assertThat(settings.maxInlineSize()).isEqualTo(8 * MB);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> inASmallHeap("bodyFileThreshold", "5MB"))
        .withMessageContainingAll("bodyFileThreshold", "5MB", "4MB", "-Xmx");
  }
}
