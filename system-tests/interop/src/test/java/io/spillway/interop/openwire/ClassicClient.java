package io.spillway.interop.openwire;

import io.spillway.server.migrate.IsolatedClients;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.MessageListener;
import jakarta.jms.XAConnectionFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The releases of ActiveMQ Classic's client, each in a class loader of its own. */
enum ClassicClient {
  V5_15("activemq-client-5.15.16.jar", true),
  V5_18("activemq-client-5.18.7.jar", true),
  /** The build that Camel's component brings. */
  V5_19_JAKARTA("activemq-client-jakarta-5.19.9.jar", false),
  V6_3("activemq-client-6.3.3.jar", false),
  V6_4("activemq-client-6.4.0.jar", false);

  private final List<Path> jars;
  private final boolean javax;
  private final ClassLoader loader;

  ClassicClient(String jar, boolean javax) {
    this.javax = javax;
    this.jars =
        Stream.of(
                "openwire-clients/" + jar,
                "javax-client/hawtbuf-1.11.jar",
                "javax-client/jakarta.jms-api-2.0.3.jar",
                "javax-client/geronimo-j2ee-management_1.1_spec-1.0.1.jar")
            .map(name -> Path.of("target", name))
            .toList();
    this.loader = IsolatedClients.load(jars);
  }

  List<Path> jars() {
    return jars;
  }

  /** The client finds its transports through the context class loader. */
  AutoCloseable useOnThisThread() {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    return () -> thread.setContextClassLoader(usual);
  }

  ConnectionFactory factory(String url) throws ReflectiveOperationException {
    return newFactory("ActiveMQConnectionFactory", url, ConnectionFactory.class);
  }

  XAConnectionFactory xaFactory(String url) throws ReflectiveOperationException {
    return newFactory("ActiveMQXAConnectionFactory", url, XAConnectionFactory.class);
  }

  MessageListener listener(MessageListener listener) throws ClassNotFoundException {
    return javax ? IsolatedClients.forJavax(listener, loader) : listener;
  }

  /** Returns the simple name of the exception that the client itself threw. */
  String nameOf(Throwable thrown) {
    return (javax ? thrown.getCause() : thrown).getClass().getSimpleName();
  }

  private <T> T newFactory(String name, String url, Class<T> type)
      throws ReflectiveOperationException {
    Class<?> factory = loader.loadClass("org.apache.activemq." + name);
    return IsolatedClients.asJakarta(factory.getConstructor(String.class).newInstance(url), type);
  }
}
