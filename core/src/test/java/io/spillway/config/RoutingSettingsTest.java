package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          queues=a,b.>                                         | no wildcards
          queues=queue://a                                     | without 'queue://'
          queues=a,b&maxDestinations=1                         | over maxDestinations=1
          deleteWhenIdle=60000                                 | with its unit
          deadLetterQueue={queue}                              | before or after
          deadLetterQueue=DLQ.{name}                           | one {queue}
          expiryQueue={queue}.{queue}                          | one {queue}
          virtualTopics=Consumer.*.VirtualTopic.>              | in braces
          virtualTopics={>}                                    | besides those in braces
          virtualTopics=Consumer.>.{a}                         | only wildcard is *
          forward.f.from=a                                     | 'forward.f.to' is missing
          forward.f.form=a                                     | forward.NAME.from
          forward.f.to=a.>                                     | no wildcards
          forward.f.to=x{queue}                                | by dots
          forward.f.to=temp-queue://a                          | temporary
          forward.f.selector="a = 1"                           | quotes
          forward.f.from=a&forward.f.to=b,a                    | 'forward.f' -> 'forward.f'
          forward.f.from=>&forward.f.to=copy.{queue}           | 'forward.f' -> 'forward.f'
          forward.f.from=a.*&forward.f.to=topic://{queue}.t&forward.g.from=topic://*.x.>&forward.g.to=a.b | 'forward.f' -> 'forward.g' -> 'forward.f'
          """)
  void aMistakeIsRefusedWithItsCause(String query, String cause) {
    assertThatThrownBy(() -> broker(query))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "forward.f.from=>&forward.f.to=topic://{queue}",
        "forward.f.from=a.*&forward.f.to=a.{queue}",
        "forward.f.from=a&forward.f.to=b,c&forward.g.from=b,c&forward.g.to=d"
      })
  void rulesThatCannotLoopAreAccepted(String query) {
    assertThat(broker(query).forwards()).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "a.>, a, true",
    "a.*, a, false",
    "*.b, a.*, true",
    ">.b, a.>, true",
    ">.b, >.c, false",
    "a.>.c, *.b.*.*, true",
    "a.b, a.c, false"
  })
  void patternsOverlapIfSomeNameMatchesBoth(String one, String other, boolean overlap) {
    assertThat(DestinationPattern.of(one).overlaps(DestinationPattern.of(other)))
        .isEqualTo(overlap);
    assertThat(DestinationPattern.of(other).overlaps(DestinationPattern.of(one)))
        .isEqualTo(overlap);
  }

  @Test
  void aFileCanHoldASelectorThatLooksLikeTwoSettings() {
    String selector = "region = 'eu' AND size = 2";
    Settings settings = Settings.none();
    for (var entry :
        PropertiesReader.read(
            "forward.f.from = a\nforward.f.to = topic://b.{queue}\nforward.f.selector = "
                + selector)) {
      settings = settings.with(entry.key(), entry.value());
    }

    assertThat(settings.broker("b").forwards().get(0).selector()).isEqualTo(selector);
  }

  @Test
  void onlyTheQueuesThatATemplateCanMakeHaveTheExpiryQueuesCap() {
    BrokerSettings settings = broker("destination.orders.>.expiryQueue={queue}.old");

    assertThat(settings.forDestination("orders.eu.old").whenFull()).isEqualTo(WhenFull.DROP_OLDEST);
    assertThat(settings.forDestination("bills.old").whenFull()).isEqualTo(WhenFull.WAIT);
    assertThat(settings.forTopic("orders.eu.old").whenFull()).isEqualTo(WhenFull.WAIT);
  }

  private static BrokerSettings broker(String query) {
    return BrokerUrl.parse("vm://b?" + query).settings().broker("b");
  }
}
