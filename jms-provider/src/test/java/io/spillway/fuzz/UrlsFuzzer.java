package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.config.BrokerSettings;
import io.spillway.config.BrokerUrl;
import io.spillway.config.QueueSettings;
import java.nio.charset.StandardCharsets;

/** Any text is a URL whose settings can be used, or is refused with a reason. */
public final class UrlsFuzzer {
  private UrlsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    BrokerSettings settings;
    try {
      BrokerUrl url = BrokerUrl.parse(new String(input, StandardCharsets.UTF_8));
      settings = url.settings().broker(url.name());
      assertThat(url.toString()).startsWith("vm://");
      assertThat(url.settings().client()).isNotNull();
    } catch (IllegalArgumentException e) {
      assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class).message().isNotBlank();
      return;
    }
    QueueSettings queue = settings.forDestination("orders.eu");
    assertThat(queue.lowWatermark()).isLessThan(queue.highWatermark());
  }
}
