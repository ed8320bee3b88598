package io.spillway.server.migrate;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A JMX connection to the JVM of an ActiveMQ Classic broker. */
@SuppressWarnings("BanJNDI") // The URL is the operator's own.
final class ClassicJmx implements Resource {
  private final JMXConnector connector;

  /** A call on the connection. */
  interface Call<T> {
    T on(MBeanServerConnection server) throws JMException, IOException;
  }

  /** Takes the login, if there is one, from the keys {@code jmx.user} and {@code jmx.password}. */
  ClassicJmx(String url, Properties jndiFile) throws MigrationException {
    String service =
        url.startsWith("service:") ? url : "service:jmx:rmi:///jndi/rmi://" + url + "/jmxrmi";
    String[] login = {jndiFile.getProperty("jmx.user"), jndiFile.getProperty("jmx.password", "")};
    try {
      connector =
          JMXConnectorFactory.connect(
              new JMXServiceURL(service),
              login[0] == null ? Map.of() : Map.of(JMXConnector.CREDENTIALS, login));
    } catch (IOException | SecurityException e) {
      throw new MigrationException(
          "Cannot connect to the source's JMX. Check --jmx, and jmx.user and jmx.password in the JNDI file.",
          e);
    }
  }

  <T> T call(Call<T> call) throws JMSException {
    try {
      return call.on(connector.getMBeanServerConnection());
    } catch (JMException | JMRuntimeException | IOException | SecurityException e) {
      throw SourceBroker.failure("A call to the source's JMX failed.", e);
    }
  }

  Set<ObjectName> find(String pattern) throws JMSException {
    return call(server -> new TreeSet<>(server.queryNames(new ObjectName(pattern), null)));
  }

  /**
   * Returns those of the attributes that the bean has and that are not null; none if it is gone.
   */
  Map<String, Object> read(ObjectName bean, String... attributes) throws JMSException {
    return call(
        server -> {
          Map<String, Object> values = new HashMap<>();
          try {
            server.getAttributes(bean, attributes).asList().stream()
                .filter(it -> it.getValue() != null)
                .forEach(it -> values.put(it.getName(), it.getValue()));
          } catch (InstanceNotFoundException gone) {
            return Map.of();
          }
          return values;
        });
  }

  @Override
  public void close() throws JMSException {
    try {
      connector.close();
    } catch (IOException e) {
      throw SourceBroker.failure("Cannot close the JMX connection.", e);
    }
  }
}
