package io.spillway.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.spillway.jms.SpillwayConnectionFactory;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import javax.naming.RefAddr;
import javax.naming.Reference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class SpillwayPropertiesTest {
  /** What a factory is given, from sources in order of precedence. */
  static Map<String, Object> settings(PropertySource<?>... sources) {
    var environment = new StandardEnvironment();
    environment.getPropertySources().remove("systemEnvironment");
    Arrays.stream(sources).forEach(environment.getPropertySources()::addLast);
    var properties = new SpillwayProperties(environment);
    Reference reference = properties.newFactory().getReference();
    if (properties.activeMq().wantsPool()) {
      PooledFactory.over(new SpillwayConnectionFactory(), properties.activeMq());
    }
    properties.activeMq().reportUnused();
    return Collections.list(reference.getAll()).stream()
        .collect(Collectors.toMap(RefAddr::getType, RefAddr::getContent));
  }

  static PropertySource<?> file(String... lines) {
    return new MapPropertySource("file" + Arrays.hashCode(lines), map(lines));
  }

  static PropertySource<?> variables(String... lines) {
    return new SystemEnvironmentPropertySource("systemEnvironment", map(lines));
  }

  private static Map<String, Object> map(String... lines) {
    return Arrays.stream(lines)
        .map(line -> line.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  @ParameterizedTest
  @CsvSource({
    "spillway.memory-limit, memoryLimit, 64mb",
    "spillway.memoryLimit, memoryLimit, 64MB",
    "spillway.memory_limit, memoryLimit, 1m",
    "spillway.rights[a.b].send, rights.a.b.send, orders.>",
    "spillway.forward.Tap.to, forward.Tap.to, topic://copy.{queue}",
    "spillway.io-manager.my-disk.disk-floor, ioManager.my-disk.diskFloor, 1GB",
    "spillway.ioManager[bulk].threads, ioManager.bulk.threads, 2",
    "spillway.destination.[video.>].io-manager, destination.video.>.ioManager, default",
    "spillway.io-manager, ioManager, default",
    "spillway.dead-letter-queue, deadLetterQueue, DLQ.{queue}",
    "spillway.connect-timeout, connectTimeout, 1s",
    "spillway.persistent, persistent, FALSE",
    "spillway.password, password, 'a, b'",
    "spillway.users.Ann_B, users.Ann_B, secret",
    "spillway.users[ann@shop.example], users.ann@shop.example, secret",
    "spillway.destination[Orders-eu.>].max-bytes, destination.Orders-eu.>.maxBytes, 1GB",
    "spillway.destination.orders.>.maxBytes, destination.orders.>.maxBytes, 1GB",
    "spillway.destination.orders.*.max-bytes, destination.orders.*.maxBytes, 1GB"
  })
  void aPropertyInAnySpellingReachesItsSetting(String name, String key, String value) {
    assertThat(settings(file(name + "=" + value))).containsEntry(key, value);
  }

  @Test
  void yamlGivesListsPatternsAndPlaceholders() throws IOException {
    String yaml =
        """
        limit: 7
        spillway:
          broker-url: vm://shop
          trusted-packages: [com.acme, org.shop]
          destination:
            "[orders.>]":
              max-messages: ${limit}
            audit:
              exclusive: true
        """;

    assertThat(
            settings(
                new YamlPropertySourceLoader()
                    .load("yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
                    .get(0)))
        .contains(
            entry("brokerURL", "vm://shop"),
            entry("trustedPackages", "com.acme,org.shop"),
            entry("destination.orders.>.maxMessages", "7"),
            entry("destination.audit.exclusive", "true"));
  }

  @Test
  void rolesAndJaasAreSettingsToo() {
    assertThat(
            settings(
                variables("SPILLWAY_JAAS_DOMAIN=shop", "SPILLWAY_ROLES_BUYERS_SEND=orders"),
                file("spillway.roles[Sellers].send=offers.>", "spillway.rights.ann.roles=Sellers")))
        .contains(
            entry("jaasDomain", "shop"),
            entry("roles.buyers.send", "orders"),
            entry("roles.Sellers.send", "offers.>"),
            entry("rights.ann.roles", "Sellers"));
  }

  @Test
  void environmentVariablesWinOverFilesAndStrayOnesAreLeftAlone() {
    assertThat(
            settings(
                variables(
                    "SPILLWAY_MEMORY_LIMIT=1MB",
                    "SPILLWAY_BROKERURL=vm://b",
                    "SPILLWAY_USERS_ANN=new",
                    "SPILLWAY_DESTINATION_ORDERS_MAXBYTES=1GB",
                    "SPILLWAY_PORT=tcp://x:1"),
                file(
                    "spillway.memory-limit=2MB",
                    "spillway.users.ann=old",
                    "spillway.destination[orders].max-bytes=2GB")))
        .contains(
            entry("brokerURL", "vm://b"),
            entry("memoryLimit", "1MB"),
            entry("users.ann", "new"),
            entry("destination.orders.maxBytes", "1GB"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring.activemq.", "spring.artemis."})
  void thePropertiesOfTheStarterThatWasReplacedStillCount(String peer) {
    PropertySource<?> old = file(peer + "broker-url=vm://old", peer + "user=ann");

    assertThat(settings(old)).contains(entry("brokerURL", "vm://old"), entry("user", "ann"));
    assertThat(settings(old, file("spillway.broker-url=vm://new")))
        .containsEntry("brokerURL", "vm://new")
        .doesNotContainKey("user");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring.artemis.mode=NATIVE",
        "spring.artemis.embedded.enabled=false",
        "spring.activemq.embedded.enabled=false",
        "spring.activemq.in-memory=false"
      })
  void anApplicationThatRuledOutAnEmbeddedBrokerDoesNotGetOne(String property) {
    assertThat(settings(file(property))).containsEntry("brokerURL", "tcp://localhost:61616");
    assertThat(
            settings(
                file(property, property.replaceFirst("(spring.\\w+).*", "$1.broker-url=vm://a"))))
        .containsEntry("brokerURL", "vm://a");
  }

  @Test
  void thoseOfItsPropertiesThatHaveNoEffectAreLoggedWithoutTheirValues() {
    var log = new ListAppender<ILoggingEvent>();
    log.start();
    var logger = (Logger) LoggerFactory.getLogger(ActiveMqStarterProperties.class);
    logger.setLevel(Level.WARN); // Another test's application may have turned logging down.
    logger.addAppender(log);
    try {
      settings(
          variables("SPRING_ACTIVEMQ_BROKER_URL=vm://old"),
          file(
              "spring.activemq.packages.trusted[0]=com.acme",
              "spring.activemq.packages.trustAll=false",
              "spring.activemq.pool.enabled=true",
              "spring.activemq.pool.max-conections=5",
              "spring.artemis.embedded.cluster-password=secret"));
      settings(
          file(
              "spillway.broker-url=vm://new",
              "spring.activemq.broker-url=vm://old",
              "spring.activemq.user=ann"));
    } finally {
      logger.detachAppender(log);
    }

    assertThat(log.list)
        .extracting(event -> event.getFormattedMessage().replaceFirst(".*\\[(.*)].*", "$1"))
        .containsExactly(
            "spring.activemq.pool.max-conections, spring.artemis.embedded.cluster-password",
            "spring.activemq.broker-url, spring.activemq.user");
  }

  @ParameterizedTest
  @CsvSource({
    "spillway.host, elsewhere, broker-url",
    "spillway.memory-limt, 1MB, memoryLimit",
    "spillway.memory-limit, lots, a size",
    "spillway.broker-url, shop, malformed",
    "spillway.destination[a].data-dir, x, plain key",
    "spillway.destination[a].max-byte, 1, maxBytes"
  })
  void aBadPropertyIsNamed(String name, String value, String advice) {
    assertThatThrownBy(() -> settings(file(name + "=" + value)))
        .hasMessageContainingAll("'" + name + "'", advice);
  }
}
