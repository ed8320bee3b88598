package io.spillway.interop;

import io.spillway.config.BrokerUrl;
import io.spillway.config.Endpoint;
import io.spillway.jms.SpillwayConnectionFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.util.URISupport;

/** What a provider's factory has made of its URL and settings. Taking one connects to nothing. */
record Reading(List<String> brokers, String user, String password, String clientId) {
  static Reading of(Object factory) throws URISyntaxException {
    if (factory instanceof ActiveMQConnectionFactory classic) {
      return new Reading(
          classicBrokers(new URI(classic.getBrokerURL())),
          classic.getUserName(),
          classic.getPassword(),
          classic.getClientID());
    }
    if (factory
        instanceof org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory artemis) {
      return new Reading(
          Stream.of(artemis.getStaticConnectors()).map(Reading::artemisBroker).toList(),
          artemis.getUser(),
          artemis.getPassword(),
          artemis.getClientID());
    }
    var ours = (SpillwayConnectionFactory) factory;
    BrokerUrl url = BrokerUrl.parse(ours.getBrokerURL());
    return new Reading(
        url.isEmbedded()
            ? List.of(url.address())
            : url.endpoints().stream().map(Endpoint::toString).toList(),
        ours.getUser(),
        ours.getPassword(),
        ours.getClientID());
  }

  private static List<String> classicBrokers(URI url) throws URISyntaxException {
    URI[] members =
        url.getScheme().equals("failover")
            ? URISupport.parseComposite(url).getComponents()
            : new URI[] {url};
    return Stream.of(members).map(Reading::classicBroker).toList();
  }

  private static String classicBroker(URI member) {
    if (member.getScheme().equals("vm")) {
      return "vm://" + member.getHost();
    }
    return address(member.getScheme().contains("ssl"), member.getHost(), member.getPort());
  }

  private static String artemisBroker(TransportConfiguration connector) {
    Map<String, Object> options = connector.getParams();
    return address(
        Boolean.parseBoolean(Objects.toString(options.get("sslEnabled"))),
        options.get("host"),
        options.get("port"));
  }

  private static String address(boolean tls, Object host, Object port) {
    return (tls ? "ssl://" : "tcp://") + host + ":" + port;
  }
}
