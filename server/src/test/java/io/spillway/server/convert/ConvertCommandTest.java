package io.spillway.server.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConvertCommandTest {
  @TempDir Path directory;

  private Converted classic(String inside, String... options) throws IOException {
    return Converted.of(directory, "<beans><broker>\n" + inside + "</broker></beans>", options);
  }

  private Converted artemis(String inside) throws IOException {
    return Converted.of(
        directory,
        """
        <configuration xmlns:xi="http://www.w3.org/2001/XInclude"><core>
        <security-enabled>false</security-enabled>%s</core></configuration>"""
            .formatted(inside));
  }

  private static String policies(String entries) {
    return "<destinationPolicy><policyMap><policyEntries>%s</policyEntries></policyMap></destinationPolicy>"
        .formatted(entries);
  }

  private static String composites(String list) {
    return """
        <destinationInterceptors><virtualDestinationInterceptor><virtualDestinations>
        %s</virtualDestinations></virtualDestinationInterceptor></destinationInterceptors>"""
        .formatted(list);
  }

  @Test
  void anEmptyBrokerGetsItsOwnDefaults() throws Exception {
    assertThat(classic("").exitCode()).isZero();
    assertThat(classic("").settings())
        .isEqualTo(
            Map.of(
                "deadLetterQueue",
                "ActiveMQ.DLQ",
                "expiryQueue",
                "ActiveMQ.DLQ",
                "maxDeliveries",
                "7",
                "redeliveryDelay",
                "1s"));
    assertThat(artemis("").settings()).isEqualTo(Map.of("expiryQueue", "none"));
    assertThat(artemis("").left()).contains("drops a message that keeps failing");
  }

  @Test
  void whatIsUnknownIsNamedWithItsLineAndNotItsValue() throws Exception {
    Converted converted =
        classic(
            policies("<policyEntry queue='a' novel='hush'/>")
                + "\n<networkConnectors><networkConnector password='hush'/></networkConnectors>"
                + "\n<transportConnectors><transportConnector uri='tcp://localhost:1?odd=hush'/></transportConnectors> stray");

    assertThat(converted.exitCode()).isEqualTo(3);
    assertThat(converted.err()).contains("Left 4");
    assertThat(converted.left())
        .contains(
            "Line 1, <broker>: It holds text",
            "Line 2, novel of <policyEntry>",
            "Line 3, <networkConnectors> (with networkConnector, password)",
            "Line 4, option odd of <transportConnector>");
    assertThat(converted.out()).doesNotContain("hush");
  }

  @Test
  void whatTopicsRetainIsKeptBesideTheSettingsForQueues() throws Exception {
    Converted converted =
        classic(
            policies(
                """
                <policyEntry queue='>'/><policyEntry queue='news.>'/>
                <policyEntry topic='>'><subscriptionRecoveryPolicy>
                  <lastImageSubscriptionRecoveryPolicy/></subscriptionRecoveryPolicy></policyEntry>
                <policyEntry topic='news.>' alwaysRetroactive='true'><subscriptionRecoveryPolicy>
                  <timedSubscriptionRecoveryPolicy recoverDuration='120000'/>
                </subscriptionRecoveryPolicy></policyEntry>
                <policyEntry topic='few'><subscriptionRecoveryPolicy>
                  <fixedCountSubscriptionRecoveryPolicy/></subscriptionRecoveryPolicy></policyEntry>
                <policyEntry topic='small'><subscriptionRecoveryPolicy>
                  <fixedSizedSubscriptionRecoveryPolicy maximumSize='2048'/>
                </subscriptionRecoveryPolicy></policyEntry>
                <policyEntry topic='none' alwaysRetroactive='true'><subscriptionRecoveryPolicy>
                  <noSubscriptionRecoveryPolicy/></subscriptionRecoveryPolicy></policyEntry>"""));

    assertThat(converted.left()).isEmpty();
    assertThat(converted.settings().entrySet().stream().map(Object::toString))
        .filteredOn(setting -> setting.matches(".*(retain|retroactive).*"))
        .containsExactlyInAnyOrder(
            "retainMessages=1",
            "destination.news.>.retainMessages=0",
            "destination.news.>.retainTime=2m",
            "destination.news.>.retroactive=true",
            "destination.few.retainMessages=100",
            "destination.small.retainMessages=0",
            "destination.small.retainBytes=2KB",
            "destination.none.retainMessages=0");
    converted.start().close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1m",
    "maxTimeSinceLastAck='5000' checkPeriod='2000' maxSlowDuration='3000', 9s",
    "maxSlowDuration='-1' maxSlowCount='3', 2m",
    "maxTimeSinceLastAck='-1',"
  })
  void ackTimeoutIsAsLongAsClassicWaits(String attributes, String expected) throws Exception {
    String entry =
        "<policyEntry queue='q'><slowConsumerStrategy><abortSlowAckConsumerStrategy %s/></slowConsumerStrategy></policyEntry>";
    Converted converted = classic(policies(entry.formatted(attributes)));

    assertThat(converted.left()).isEmpty();
    assertThat(converted.settings().get("destination.q.ackTimeout")).isEqualTo(expected);
  }

  @Test
  void aRetroactiveAddressGivesEverySubscriberItsMessages() throws Exception {
    Converted converted =
        artemis(
            """
            <address-settings><address-setting match="prices.#">
              <retroactive-message-count>3</retroactive-message-count>
            </address-setting></address-settings>""");

    assertThat(converted.settings())
        .containsEntry("destination.prices.>.retainMessages", "3")
        .containsEntry("destination.prices.>.retroactive", "true");
  }

  @Test
  void anOpenBrokerStaysOnLoopback() throws Exception {
    Converted converted =
        classic(
            "<transportConnectors><transportConnector uri='tcp://0.0.0.0:5000'/></transportConnectors>");

    assertThat(converted.settings())
        .containsEntry("port", "5000")
        .doesNotContainKeys("host", "allowInsecure");
    assertThat(converted.left()).contains("loopback");
  }

  @Test
  void tlsThatCannotBeConvertedDoesNotBecomePlainTcpOnTheNetwork() throws Exception {
    Converted converted =
        artemis(
            "<acceptors><acceptor>tcp://0.0.0.0:1?sslEnabled=true;needClientAuth=true;trustStorePath=t;keyStorePath=k;keyStorePassword=ENC(ab)</acceptor></acceptors>");

    assertThat(converted.settings()).doesNotContainKeys("host", "keyStore", "clientCertificates");
    assertThat(converted.left()).contains("masked");
  }

  @Test
  void placeholdersComeFromFlagsFilesAndDefaults() throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("values"), "a = overridden\nb = ${a}.b\nloop = ${loop}");
    Converted converted =
        classic(
            """
            <destinations><queue name="${a}"/><queue name="${b}"/><queue name="${c:third}"/>
            <queue name="${missing}"/><queue name="${loop}"/></destinations>""",
            "-Da=first",
            "--properties=" + file);

    assertThat(converted.settings()).containsEntry("queues", "first, first.b, third");
    assertThat(converted.left()).contains("'missing' has no value", "refer to themselves");
    assertThat(converted.out()).contains("'c' has its default");
  }

  @Test
  void anIncludeIsNamedAndNotRead() throws Exception {
    Files.writeString(directory.resolve("more.xml"), "<id-cache-size>7</id-cache-size>");

    Converted converted = artemis("<xi:include href='more.xml'/>");

    assertThat(converted.left()).contains("'more.xml' was not read");
    assertThat(converted.settings()).doesNotContainKey("duplicateIdWindow");
  }

  @Test
  void anEntityIsRefusedAndItsFileIsNotRead() throws Exception {
    Path other = Files.writeString(directory.resolve("other"), "hush");

    var converted =
        Converted.of(
            directory,
            "<!DOCTYPE core [<!ENTITY e SYSTEM '%s'>]><core><name>&e;</name></core>"
                .formatted(other.toUri()));

    assertThat(converted.exitCode()).isEqualTo(2);
    assertThat(converted.err()).contains("Line 1: A DOCTYPE is not read");
    assertThat(converted.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "<a>, 65, nested 64 deep",
    "<a/>, 50000, 50000 elements",
    "x, 4200000, limit of 4MB",
    "<a, 1, Line 2"
  })
  void aFileBeyondTheLimitsIsRefused(String part, int times, String cause) throws Exception {
    Converted converted = classic(part.repeat(times));

    assertThat(converted.exitCode()).isEqualTo(2);
    assertThat(converted.err()).contains(cause);
  }

  @Test
  void anotherKindOfFileIsRefused() throws Exception {
    assertThat(Converted.of(directory, "<project/>").err()).contains("neither");
    assertThat(
            Converted.of(directory, "<broker><server configuration='broker.xml'/></broker>").err())
        .contains("neither");
  }

  @Test
  void textFromTheFileCannotBecomeASetting() throws Exception {
    Converted converted =
        classic(
            "<destinations><queue name='a&#10;allowInsecure = true'/><queue name='C:\\b é'/></destinations>"
                + policies(
                    "<policyEntry queue='x = 1&#10;host:y' allConsumersExclusiveByDefault='true'/>")
                + composites(
                    "<compositeQueue name='in'><forwardTo><filteredDestination queue='out' selector=\"s = '&#10;port = 1 \\ &#x2028;'\"/></forwardTo></compositeQueue>")
                + "<import resource='a&#10;persistent = false'/>");

    assertThat(converted.out()).matches("[ -~\n]*");
    assertThat(converted.settings())
        .containsEntry("queues", "C:\\b é")
        .containsEntry("forward.in.selector", "s = '\nport = 1 \\ \u2028'")
        .containsEntry("destination.x = 1\nhost:y.exclusive", "true")
        .doesNotContainKeys("allowInsecure", "host", "port", "persistent");
  }

  @Test
  void aRuleThatTheServerWouldRefuseIsLeft() throws Exception {
    Converted converted =
        classic(
            composites(
                """
                <compositeQueue name="a"><forwardTo><queue name="b"/></forwardTo></compositeQueue>
                <compositeQueue name="b"><forwardTo><queue name="a"/></forwardTo></compositeQueue>
                <compositeTopic name="t"><forwardTo><filteredDestination queue="q" selector="XPATH '/a'"/></forwardTo></compositeTopic>"""));

    assertThat(converted.settings())
        .containsEntry("forward.a.to", "b")
        .containsEntry("virtualTopics", "none")
        .doesNotContainKeys("forward.b.to", "forward.t.to");
    assertThat(converted.left()).contains("make a loop", "refuses its selector");
  }

  @Test
  void deletingIdleQueuesNeverTakesSubscriptionsThatClassicKept() throws Exception {
    String entry =
        "<schedulePeriodForDestinationPurge>1000</schedulePeriodForDestinationPurge>"
            + policies(
                "<policyEntry queue='a.>' gcInactiveDestinations='true' inactiveTimeoutBeforeGC='5000'/>");

    assertThat(classic(entry).settings().keySet()).noneMatch(key -> key.endsWith("deleteWhenIdle"));
    assertThat(classic(entry).left()).contains("durable subscriptions");
    assertThat(
            classic(
                    entry
                        + "<offlineDurableSubscriberTimeout>3600000</offlineDurableSubscriberTimeout>")
                .settings())
        .containsEntry("destination.a.>.deleteWhenIdle", "1h")
        .doesNotContainKey("deleteWhenIdle");
  }

  @Test
  void artemissOwnWildcardsAreTranslatedOrLeft() throws Exception {
    String settings =
        """
        <address-settings>
          <address-setting match="a.~.+"><max-delivery-attempts>-1</max-delivery-attempts></address-setting>
          <address-setting match="b.*"><max-delivery-attempts>3</max-delivery-attempts></address-setting>
          <address-setting match="c+"><max-delivery-attempts>4</max-delivery-attempts></address-setting>
        </address-settings>
        <wildcard-addresses><any-words>+</any-words><single-word>~</single-word>%s</wildcard-addresses>""";

    Converted dots = artemis(settings.formatted(""));
    Converted slashes = artemis(settings.formatted("<delimiter>/</delimiter>"));

    assertThat(dots.settings())
        .isEqualTo(Map.of("expiryQueue", "none", "destination.a.*.>.maxDeliveries", "unlimited"));
    assertThat(dots.left()).contains("'b.*' cannot be written", "'c+' cannot be written");
    assertThat(slashes.settings()).containsOnlyKeys("expiryQueue");
  }

  @Test
  void aRightThatANarrowerMatchTakesAwayIsNotGiven() throws Exception {
    Path users = Files.writeString(directory.resolve("users"), "app = ENC(x)");
    Path roles = Files.writeString(directory.resolve("roles"), "apps = app");

    var converted =
        Converted.of(
            directory,
            """
            <core><security-settings>
              <security-setting match="#"><permission type="send" roles="apps"/><permission type="consume" roles="apps"/></security-setting>
              <security-setting match="payroll"><permission type="send" roles="apps"/></security-setting>
            </security-settings></core>""",
            "--users=" + users,
            "--groups=" + roles);

    assertThat(converted.settings())
        .containsEntry("roles.apps.send", ">")
        .containsEntry("rights.app.roles", "apps")
        .doesNotContainKeys("roles.apps.consume", "rights.app.consume");
    assertThat(converted.left()).contains("'app' is not given 'consume'");
  }

  @Test
  void artemissNamesForHeadersAreTranslatedOutsideStrings() {
    assertThat(
            ArtemisFilter.toSelector(
                "AMQPriority > 4 AND s = 'AMQPriority' AND AMQDurable = 'DURABLE'"))
        .isEqualTo("JMSPriority > 4 AND s = 'AMQPriority' AND JMSDeliveryMode = 'PERSISTENT'");
  }
}
