package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerUrlTest {
  @Test
  void aUrlHasASchemeANameAndSettings() {
    BrokerUrl url = BrokerUrl.parse(" VM://shop/? memoryLimit = 64 MB &&password=hush& ");

    assertThat(url.isEmbedded()).isTrue();
    assertThat(url.name()).isEqualTo("shop");
    assertThat(url.settings().asMap()).containsEntry("password", "hush");
    assertThat(url).hasToString("vm://shop?memoryLimit=64 MB&password=***");
  }

  @ParameterizedTest
  @CsvSource({
    "C:\\Program Files\\c++,C:\\Program Files\\c++",
    "/a%20b/c+d%26%C3%A9,/a b/c+d&é",
    "/100%/x=y?#z%2,/100%/x=y?#z%2"
  })
  void aPathMayBeRawOrPercentEncoded(String written, String meant) {
    assertThat(BrokerUrl.parse("vm://b?user=" + written).settings().client().user())
        .isEqualTo(meant);
  }

  @Test
  void keysMayHoldWildcards() {
    assertThat(
            BrokerUrl.parse("vm://b?destination.*.#.exclusive=true&destination.%3E.maxBytes=1")
                .settings()
                .asMap())
        .containsOnlyKeys("destination.*.#.exclusive", "destination.>.maxBytes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tcp://h | tcp://h:61616",
        "SSL://my_host.example:1/?user=a | ssl://my_host.example:1?user=a",
        "tcp://[::1]:5 | tcp://[::1]:5",
        "failover:( tcp://a:1 , ssl://b:2 )?randomize=TRUE | failover:(tcp://a:1,ssl://b:2)?randomize=TRUE",
        "failover://tcp://a:1,tcp://b:2?prefetch=1 | failover:(tcp://a:1,tcp://b:2)?prefetch=1",
        "(tcp://a:1?trustedPackages=x,y,tcp://b:2) | failover:(tcp://a:1,tcp://b:2)?trustedPackages=x,y"
      })
  void networkUrlsAreReadAsThePeersUsersWriteThem(String written, String meant) {
    assertThat(BrokerUrl.parse(written)).hasToString(meant);
  }

  @ParameterizedTest
  @CsvSource({
    "'',malformed",
    "shop,malformed",
    "tcp://,malformed",
    "tcp://h:65536,malformed",
    "tcp://h:x,malformed",
    "failover:(),malformed",
    "'failover:(vm://a,tcp://b)',malformed",
    "failover:(tcp://a,malformed",
    "vm:/shop,malformed",
    "vm://,broker name",
    "vm://../x,broker name",
    "vm://a/b,broker name",
    "vm://..,broker name",
    "vm://b?persistent,has no value",
    "vm://b?=1,Unknown setting",
    "vm://b?dataDir=%DATA%,%25"
  })
  void aMalformedUrlIsRefusedWithTheCause(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BrokerUrl.parse(url))
        .withMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "vm://me:hush@b",
        "tcp://me:hush@h:1",
        "tcp://me:hush?x@h:1",
        "vm://b;password=hush",
        "vm://b&password=x@hush",
        "vm://b?pasword=hush",
        "vm://b?password=a&hush",
        "vm://b?password:hush",
        "vm://b?users.a=hush%FF",
        "failover:(tcp://a:x?password=hush)"
      })
  void noErrorShowsAPassword(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BrokerUrl.parse(url))
        .withMessageNotContaining("hush");
  }

  @Test
  void anOverlongUrlIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BrokerUrl.parse("vm://b?user=" + "x".repeat(BrokerUrl.MAX_LENGTH)))
        .withMessageContaining("limit");
  }
}
