package io.spillway.spring;

import static io.spillway.spring.SpillwayPropertiesTest.file;
import static io.spillway.spring.SpillwayPropertiesTest.settings;
import static io.spillway.spring.SpillwayPropertiesTest.variables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;

/** What the properties of Boot's own starters do. Nothing here connects: it reads the settings. */
class ActiveMqPropertiesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tcp://localhost:61616 | spring.activemq.user=ann
          tcp://localhost:61616 | spring.artemis.user=ann;spillway.data-dir=data
          tcp://localhost:61616 | spillway.user=ann
          tcp://localhost:61616 | spillway.trust-store=ca.p12
          tcp://localhost:61616 | spring.activemq.embedded.enabled=off
          tcp://localhost:61616 | spring.artemis.mode=native;spring.artemis.embedded.enabled=true
          tcp://shop.invalid:1  | spring.activemq.broker-url=tcp://shop.invalid:1;spring.activemq.in-memory=true
          vm://localhost        | spring.jms.pub-sub-domain=true
          vm://localhost        | spring.activemq.user= ;spring.activemq.pool.enabled=true
          vm://localhost        | spillway.user=ann;spillway.users.ann=secret
          vm://localhost        | spring.activemq.user=ann;spring.activemq.embedded.enabled=true
          vm://localhost        | spring.artemis.mode=embedded;spring.artemis.broker-url=tcp://shop.invalid:1
          vm://7                | spring.artemis.embedded.server-id=7
          """)
  void aBrokerIsEmbeddedOnlyWhenNothingPointsAtAServer(String url, String properties) {
    assertThat(settings(file(properties.split(";")))).containsEntry("brokerURL", url);
  }

  @Test
  void aUrlCountsWhileTheOldClientIsStillOnTheClassPath(@TempDir Path classes) throws IOException {
    Path source =
        Files.writeString(
            classes.resolve("ActiveMQConnectionFactory.java"),
            "package org.apache.activemq; public class ActiveMQConnectionFactory {}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", "", "-d", "" + classes, "" + source))
        .isZero();
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (var withClient = new URLClassLoader(new URL[] {classes.toUri().toURL()}, usual)) {
      thread.setContextClassLoader(withClient);

      assertThat(settings(variables("SPRING_ACTIVEMQ_BROKER_URL=tcp://shop.invalid:1")))
          .containsEntry("brokerURL", "tcp://shop.invalid:1");
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "spring.artemis.embedded.data-directory=/var/shop, dataDir, /var/shop",
    "spring.artemis.embedded.persistent=no, persistent, false",
    "spring.activemq.packages.trust-all=YES, trustAllPackages, true",
    "spring.activemq.send-timeout=3s, sendTimeout, 3000"
  })
  void aPropertyReachesItsSettingAsBootWouldReadIt(String property, String key, String value) {
    assertThat(settings(file(property))).containsEntry(key, value);
  }

  @Test
  void theyStillCountBesideSpillwaysOwnUrl() {
    assertThat(
            settings(
                file(
                    "spillway.broker-url=tcp://shop.invalid:1",
                    "spring.activemq.user=ann",
                    "spring.activemq.password=a, b",
                    "spring.activemq.packages.trusted=com.acme")))
        .contains(
            entry("user", "ann"), entry("password", "a, b"), entry("trustedPackages", "com.acme"));
  }

  @ParameterizedTest
  @CsvSource({
    "spring.artemis.host=shop.invalid, spring.artemis.user=ann",
    "spring.artemis.port=1, spring.artemis.mode=native",
    "spring.artemis.mode=remote, spring.artemis.user=ann",
    "spring.activemq.embedded.enabled=nope, spring.activemq.user=ann",
    "spring.activemq.broker-url=vm://a, spring.artemis.broker-url=vm://b",
    "spring.activemq.broker-url=vm://a, spring.artemis.mode=embedded",
    "spring.activemq.pool.max-connections=many, spring.activemq.pool.enabled=true"
  })
  void anAmbiguousOrBadPropertyStopsTheStartAndIsNamed(String property, String other) {
    assertThatThrownBy(() -> settings(file(property, other)))
        .hasMessageContaining("'" + property.split("=", 2)[0] + "'");
  }

  @Test
  void theManualAccountsForEveryPropertyThatBootHasForThePeers() throws IOException {
    var metadata = ConfigurationMetadataRepositoryJsonBuilder.create();
    for (URL file :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      try (InputStream json = file.openStream()) {
        metadata.withJsonResource(json);
      }
    }
    List<String> keys =
        metadata.build().getAllProperties().keySet().stream()
            .filter(name -> name.matches("spring\\.(activemq|artemis)\\..*"))
            .map(name -> "`" + name.split("\\.", 3)[2] + "`")
            .toList();

    assertThat(keys).contains("`pool.enabled`", "`embedded.data-directory`");
    assertThat(Files.readString(Path.of("../../docs/guides/spring-boot.md"))).contains(keys);
  }
}
