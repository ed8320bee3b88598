package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.config.Settings;
import java.util.List;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQPrefetchPolicy;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.transport.InactivityMonitor;
import org.apache.activemq.transport.failover.FailoverTransport;
import org.apache.activemq.transport.tcp.SslTransport;
import org.apache.activemq.transport.vm.VMTransport;
import org.junit.jupiter.api.Test;

/** The peers set their options by reflection, so their own classes say what the options are. */
class PeerClientOptionsTest {
  private static Stream<String> optionsOf(String prefix, Class<?>... types) {
    return Stream.of(types)
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(method -> method.getName().startsWith("set") && method.getParameterCount() == 1)
        .filter(
            method ->
                method.getParameterTypes()[0].isPrimitive()
                    || List.of(String.class, Boolean.class).contains(method.getParameterTypes()[0]))
        .map(
            method ->
                prefix
                    + Character.toLowerCase(method.getName().charAt(3))
                    + method.getName().substring(4));
  }

  @Test
  void everyOptionOfClassicsClientIsKnown() {
    assertThat(
            Stream.of(
                    optionsOf(
                        "jms.",
                        ActiveMQXAConnectionFactory.class,
                        ActiveMQSslConnectionFactory.class),
                    optionsOf("jms.prefetchPolicy.", ActiveMQPrefetchPolicy.class),
                    optionsOf("jms.redeliveryPolicy.", RedeliveryPolicy.class),
                    optionsOf(
                        "",
                        SslTransport.class,
                        FailoverTransport.class,
                        InactivityMonitor.class,
                        VMTransport.class))
                .flatMap(options -> options))
        .hasSizeGreaterThan(100)
        .filteredOn(option -> !Settings.isKey(option))
        .as("These are not for a URL")
        .containsOnly("jms.brokerURL");
  }

  @Test
  void everyOptionOfClassicsEmbeddedBrokerIsKnown() {
    assertThat(optionsOf("broker.", BrokerService.class))
        .hasSizeGreaterThan(40)
        .allMatch(Settings::isKey);
  }

  @Test
  void everyOptionOfArtemissClientIsKnown() {
    assertThat(
            Stream.concat(
                optionsOf("", ActiveMQConnectionFactory.class),
                TransportConstants.ALLOWABLE_CONNECTOR_KEYS.stream()))
        .hasSizeGreaterThan(100)
        .filteredOn(option -> !Settings.isKey(option))
        .containsOnly("brokerURL");
  }
}
