package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class ListenerSettingsTest extends RemoteFixture {
  @Test
  void aClientsRedeliveryPolicyIsRefusedAndNotIgnored() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> start("jms.redeliveryPolicy.maximumRedeliveries=3"))
        .withMessageContaining("maxDeliveries");
    assertThat(directory.resolve("data")).doesNotExist();
  }
}
