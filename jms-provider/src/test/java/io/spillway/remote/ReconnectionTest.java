package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerUrl;
import io.spillway.config.NetworkSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReconnectionTest {
  private final List<Integer> triedPorts = new ArrayList<>();
  private final List<Long> pausesMillis = new ArrayList<>();
  private int pausesAllowed = Integer.MAX_VALUE;
  private int activations;

  private final Reconnection.Caller caller =
      new Reconnection.Caller() {
        @Override
        public void onLoss(RemoteLink link, BrokerException why) {}

        @Override
        public void activate(RemoteLink link) {
          activations++;
        }

        @Override
        public boolean pause(long nanos) {
          pausesMillis.add(TimeUnit.NANOSECONDS.toMillis(nanos));
          return pausesMillis.size() <= pausesAllowed;
        }
      };

  /** The addresses are never dialled: the opener stands in for the network. */
  private Reconnection over(String options, RemoteLink.Opener opener) {
    var url = BrokerUrl.parse("failover:(tcp://127.0.0.1:1,tcp://127.0.0.1:2)?" + options);
    return new Reconnection(
        new EndpointOrder(url.endpoints(), NetworkSettings.of(url).randomize()),
        NetworkSettings.of(url),
        (endpoint, onLoss) -> {
          triedPorts.add(endpoint.port());
          return opener.open(endpoint, onLoss);
        });
  }

  private static RemoteLink.Opener refusing(Reason reason) {
    return (endpoint, onLoss) -> {
      throw new BrokerException(reason, "Port " + endpoint.port() + " refuses.");
    };
  }

  @Test
  void pausesGrowToTheirLimitWithUpToHalfAsMuchAgainOfJitter() {
    Reconnection reconnection =
        over(
            "maxReconnectAttempts=6&initialReconnectDelay=100&reconnectMultiplier=3&maxReconnectDelay=2s",
            refusing(Reason.UNAVAILABLE));

    assertThatThrownBy(() -> reconnection.reconnect(caller)).isInstanceOf(BrokerException.class);

    List<Long> expected = List.of(100L, 300L, 900L, 2000L, 2000L);
    assertThat(pausesMillis)
        .zipSatisfy(expected, (pause, least) -> assertThat(pause).isBetween(least, least * 3 / 2));
  }

  @Test
  void eachRoundTriesEveryBrokerInOrderAndTheErrorNamesThemAll() {
    Reconnection reconnection = over("maxReconnectAttempts=2", refusing(Reason.UNAVAILABLE));

    assertThatThrownBy(() -> reconnection.reconnect(caller))
        .hasMessageContainingAll("Port 1 refuses.", "Port 2 refuses.");
    assertThat(triedPorts).containsExactly(1, 2, 1, 2);
  }

  @Test
  void aRefusedLoginIsNotRetried() {
    Reconnection reconnection = over("", refusing(Reason.SECURITY));

    assertThatThrownBy(() -> reconnection.reconnect(caller)).hasMessage("Port 1 refuses.");
    assertThat(triedPorts).containsExactly(1);
  }

  @Test
  void aCallerThatIsClosedDuringAPauseEndsUnlimitedAttempts() {
    pausesAllowed = 2;
    Reconnection reconnection = over("", refusing(Reason.UNAVAILABLE));

    assertThatThrownBy(() -> reconnection.reconnect(caller)).isInstanceOf(BrokerException.class);
    assertThat(triedPorts).hasSize(6);
  }

  @Test
  void aNewConnectionHasItsOwnNumberOfAttempts() {
    Reconnection reconnection =
        over("maxReconnectAttempts=9&startupMaxReconnectAttempts=1", refusing(Reason.UNAVAILABLE));

    assertThatThrownBy(() -> reconnection.connect(caller)).isInstanceOf(BrokerException.class);
    assertThat(triedPorts).containsExactly(1, 2);
  }

  @Test
  void theFirstBrokerThatAcceptsIsUsedWithNoPause() {
    try (var broker = new StubBroker()) {
      over(
              "",
              (endpoint, onLoss) ->
                  endpoint.port() == 1
                      ? refusing(Reason.NO_ROOM).open(endpoint, onLoss)
                      : broker.connect())
          .reconnect(caller);
    }

    assertThat(activations).isEqualTo(1);
    assertThat(pausesMillis).isEmpty();
  }
}
