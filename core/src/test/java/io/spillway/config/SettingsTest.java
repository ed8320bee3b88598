package io.spillway.config;

import static io.spillway.config.Units.GB;
import static io.spillway.config.Units.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Settings settings(String query) {
    return BrokerUrl.parse("vm://b?" + query).settings();
  }

  private static BrokerSettings broker(String query) {
    return new BrokerSettings("b", settings(query), 4 * GB);
  }

  @Test
  void noBreakSpacesAroundAKeyOrValueAreIgnored() {
    Settings pasted = Settings.none().with("dataDir\u00a0", "\u00a0/var/lib/shop\u202f ");

    assertThat(pasted.broker("b").dataDir()).isEqualTo(Path.of("/var/lib/shop").toAbsolutePath());
  }

  @Test
  void everySettingHasItsDefault() {
    BrokerSettings broker = broker("");

    assertThat(broker.dataDir()).isEqualTo(Path.of("spillway-data", "b").toAbsolutePath());
    assertThat(broker.persistent()).isTrue();
    assertThat(broker.memoryLimit()).isEqualTo(256 * MB);
    assertThat(broker.ackSync()).isEqualTo(AckSync.EXPLICIT);
    assertThat(broker.diskFloor()).isEqualTo(128 * MB);
    assertThat(broker.sendTimeout()).hasSeconds(10);
    assertThat(broker.maxMessageSize()).isEqualTo(100 * MB);
    assertThat(broker.journalFileSize()).isEqualTo(32 * MB);
    assertThat(broker.spillFileSize()).isEqualTo(16 * MB);
    assertThat(broker.largeTransactionMessages()).isEqualTo(10_000);
    assertThat(broker.largeTransactionSize()).isEqualTo(4 * MB);
    assertThat(broker.transactionTimeout()).hasMinutes(5);
    assertThat(broker.duplicateIdWindow()).isEqualTo(20_000);
    assertThat(broker.maxDestinations()).isEqualTo(100_000);
    assertThat(broker.users()).isEmpty();
    assertThat(broker.allowAnonymous()).isTrue();
    assertThat(broker.forDestination("q"))
        .isEqualTo(
            new QueueSettings(
                20_000,
                2000,
                Long.MAX_VALUE,
                Long.MAX_VALUE,
                WhenFull.WAIT,
                10,
                Duration.ZERO,
                1,
                Duration.ofHours(1),
                "DLQ",
                false,
                "ExpiryQueue",
                Duration.ZERO,
                null));
    assertThat(Settings.none().client())
        .isEqualTo(
            new ClientSettings(
                null, null, null, List.of(), false, true, false, ClientRedelivery.NONE));
  }

  @Test
  void aSmallHeapLowersTheDefaultsAndRefusesWhatCannotFit() {
    BrokerSettings small = new BrokerSettings("b", Settings.none(), 128 * MB);

    assertThat(small.memoryLimit()).isEqualTo(32 * MB);
    assertThat(small.maxDestinations()).isEqualTo(16_384);
    assertThat(small.maxInlineSize()).isEqualTo(16 * MB);
    assertThat(small.maxMessageSize()).isEqualTo(100 * MB); // A large body is not held in the heap.
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new BrokerSettings("b", settings("memoryLimit=1GB"), 128 * MB))
        .withMessageContainingAll("memoryLimit", "1GB", "128MB");
  }

  @ParameterizedTest
  @CsvSource({"64mb,67108864", "' 64 MB ',67108864", "1GiB,1073741824", "1.5k,1536", "7,7", "0B,0"})
  void sizesTakeUnits(String text, long bytes) {
    assertThat(Settings.none().with(" diskFloor ", text).broker("b").diskFloor()).isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({"500ms,500", "10S,10000", "2 min,120000", "1.5h,5400000", "1d,86400000", "250,250"})
  void durationsTakeUnits(String text, long millis) {
    assertThat(broker("sendTimeout=" + text).sendTimeout()).hasMillis(millis);
  }

  @Test
  void unitsAreWrittenExactlyAndBriefly() {
    assertThat(List.of(0L, 1000L, 1536 * MB, GB).stream().map(Units::formatSize))
        .containsExactly("0B", "1000B", "1536MB", "1GB");
    assertThat(
            List.of(0L, 1500L, 10_000L, 3_600_000L).stream()
                .map(Duration::ofMillis)
                .map(Units::formatDuration))
        .containsExactly("0ms", "1500ms", "10s", "1h");
  }

  @Test
  void wordsAreReadInAnyCase() {
    BrokerSettings broker =
        broker("persistent=FALSE&ackSync=Always&whenFull=dropOldest&maxDeliveries=Unlimited");

    assertThat(broker.persistent()).isFalse();
    assertThat(broker.ackSync()).isEqualTo(AckSync.ALWAYS);
    assertThat(broker.forDestination("q").whenFull()).isEqualTo(WhenFull.DROP_OLDEST);
    assertThat(broker.forDestination("q").maxDeliveries()).isEqualTo(Integer.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource({
    "memoryLimt,memoryLimit",
    "DATADIR,dataDir",
    "spillway.persistent,persistent",
    "username,user",
    "user.alice,users.NAME",
    "destination.a.*.maxMesages,destination.a.*.maxMessages",
    "destination.maxBytes,destination.PATTERN.maxBytes"
  })
  void anUnknownKeyIsNamedWithTheNearestKnownOne(String key, String nearest) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.none().with(key, "secret"))
        .withMessage("Unknown setting '%s'. The nearest known one is '%s'.", key, nearest);
  }

  @ParameterizedTest
  @CsvSource({
    "memoryLimit,lots,a size",
    "memoryLimit,-1,a size",
    "memoryLimit,99999999999TB,a size",
    "memoryLimit,1.000,a size",
    "memoryLimit,'1,5GB',a size",
    "diskFloor,10%,a size",
    "journalFileSize,63KB,64KB to 1GB",
    "largeTransactionSize,65MB,to 64MB",
    "largeTransactionMessages,0,from 1",
    "highWatermark,3000000000,2147483647",
    "persistent,yes,true or false",
    "sendTimeout,10MB,a duration",
    "sendTimeout,'',a duration",
    "transactionTimeout,300,with its unit",
    "whenFull,block,dropOldest",
    "redeliveryMultiplier,NaN,a number",
    "redeliveryMultiplier,0.5,from 1",
    "deadLetterQueue,dead.>,no wildcards",
    "dataDir,'',directory",
    "trustedPackages,a b,commas"
  })
  void aBadValueIsNamedWithItsKeyAndWhatIsExpected(String key, String value, String expected) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.none().with(key, value))
        .withMessageContainingAll("'" + key + "'", "'" + value + "'", expected);
  }

  @Test
  void aBrokerSettingCannotBeGivenForADestination() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> settings("destination.a.memoryLimit=1MB"))
        .withMessageContaining("plain key 'memoryLimit'");
  }

  @Test
  void theLowWatermarkStaysBelowTheHighOne() {
    assertThat(broker("highWatermark=1000").forDestination("q").lowWatermark()).isEqualTo(100);
    assertThat(broker("highWatermark=1").forDestination("q").lowWatermark()).isZero();
    BrokerSettings mixed = broker("lowWatermark=500&destination.tiny.highWatermark=50");
    assertThat(mixed.forDestination("tiny").lowWatermark()).isEqualTo(5);
    assertThat(mixed.forDestination("other").lowWatermark()).isEqualTo(500);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker("highWatermark=100&lowWatermark=100"))
        .withMessageContainingAll("'lowWatermark'", "highWatermark=100");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker("destination.a.>.highWatermark=9&destination.a.b.lowWatermark=9"))
        .withMessageContainingAll("destination.a.b.lowWatermark", "highWatermark=9");
  }

  @ParameterizedTest
  @CsvSource({
    "'', ExpiryQueue, 268435456, DROP_OLDEST",
    "maxBytes=1GB, ExpiryQueue, 268435456, DROP_OLDEST",
    "maxBytes=1KB, ExpiryQueue, 1024, DROP_OLDEST",
    "destination.a.>.expiryQueue=stale, stale, 268435456, DROP_OLDEST",
    "destination.ExpiryQueue.maxBytes=1GB, ExpiryQueue, 1073741824, DROP_OLDEST",
    "destination.ExpiryQueue.whenFull=fail, ExpiryQueue, 268435456, FAIL",
    "expiryQueue=None, ExpiryQueue, 9223372036854775807, WAIT",
    "expiryQueue=DLQ, DLQ, 9223372036854775807, WAIT"
  })
  void anExpiryQueueKeepsItsNewestMessagesUnlessItHasDeadLettersToo(
      String query, String queue, long maxBytes, WhenFull whenFull) {
    assertThat(broker(query).forDestination(queue))
        .extracting(QueueSettings::maxBytes, QueueSettings::whenFull)
        .containsExactly(maxBytes, whenFull);
  }

  @Test
  void aClientsRedeliveryPolicyReplacesOnlyThePartsThatItGives() {
    Settings client = settings("jms.redeliveryPolicy.maximumRedeliveries=-1");
    QueueSettings queue = broker("maxDeliveries=3&redeliveryDelay=5s").forDestination("q");

    assertThat(client.client().redelivery().applyTo(queue))
        .isEqualTo(broker("maxDeliveries=unlimited&redeliveryDelay=5s").forDestination("q"));
  }

  @Test
  void theLongestRedeliveryDelayIsNeverBelowTheFirst() {
    assertThat(broker("redeliveryDelay=2h").forDestination("q").maxRedeliveryDelay()).hasHours(2);
  }

  @Test
  void forEachKeyTheMostSpecificPatternWins() {
    BrokerSettings broker =
        broker(
            "destination.a.b.maxMessages=1&destination.a.*.maxMessages=2"
                + "&destination.*.b.maxMessages=3&destination.a.>.maxMessages=4&maxMessages=5"
                + "&destination.#.exclusive=true");

    assertThat(List.of("a.b", "a.c", "c.b", "a.b.c", "z").stream().map(broker::forDestination))
        .allMatch(QueueSettings::exclusive)
        .extracting(QueueSettings::maxMessages)
        .containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void usersTurnAnonymousAccessOff() {
    assertThat(broker("users.a.b=pw").users()).isEqualTo(Map.of("a.b", "pw"));
    assertThat(broker("users.a=pw").allowAnonymous()).isFalse();
    assertThat(broker("users.a=pw&allowAnonymous=true").allowAnonymous()).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker("allowAnonymous=false"))
        .withMessageContaining("users.NAME");
  }

  @Test
  void clientSettingsTakeThePeersSpellingsAndHideThePassword() {
    Settings settings = settings("clientID=c&userName=u&password=hush&trustedPackages=a.b, c");

    assertThat(settings.client())
        .isEqualTo(
            new ClientSettings(
                "c", "u", "hush", List.of("a.b", "c"), false, true, false, ClientRedelivery.NONE));
    assertThat(settings.asMap())
        .containsOnlyKeys("clientId", "user", "password", "trustedPackages");
    assertThat(settings.client() + " " + settings).doesNotContain("hush");
  }

  @Test
  void onlyAnExplicitAndDifferentValueConflictsWithARunningBroker() {
    BrokerSettings running =
        broker("dataDir=d&memoryLimit=1MB&users.a=x&destination.a.*.maxMessages=7");

    assertThat(broker("clientId=c").conflictsWith(running)).isEmpty();
    assertThat(
            broker(
                    "dataDir=./d/&memoryLimit=1024k&persistent=true&lowWatermark=2000"
                        + "&users.a=x&destination.a.*.maxMessages=7")
                .conflictsWith(running))
        .isEmpty();
    assertThat(
            broker("dataDir=e&users.a=y&users.b=x&maxBytes=1&destination.a.>.maxMessages=7")
                .conflictsWith(running))
        .containsExactly(
            "dataDir", "users.a", "users.b", "maxBytes", "destination.a.>.maxMessages");
  }

  @Test
  void quotedTextStaysOnOneLineAndShort() {
    assertThat(Printable.quote("a\nb\0\u202e😀")).isEqualTo("'a\\nb\\u0000\\u202e😀'");
    assertThat(Printable.quote("x".repeat(5000)))
        .hasSizeLessThan(250)
        .endsWith("(5000 characters)");
  }
}
