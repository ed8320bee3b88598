package io.spillway.server.migrate;

import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;

/** Lends tests what {@code migrate} uses to run another release's client, on either JMS package. */
public final class IsolatedClients {
  private IsolatedClients() {}

  public static ClassLoader load(List<Path> jars) {
    try {
      return ProviderLoader.of(jars);
    } catch (MigrationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a {@code javax.jms} object as a {@code jakarta.jms} one, and any other as it is. */
  public static <T> T asJakarta(Object object, Class<T> type) {
    return type.cast(JavaxBridge.wrap(object));
  }

  /** Returns a listener that a client on {@code javax.jms} can call too. */
  public static MessageListener forJavax(MessageListener listener, ClassLoader client)
      throws ClassNotFoundException {
    Class<?>[] both = {MessageListener.class, client.loadClass("javax.jms.MessageListener")};
    return (MessageListener)
        Proxy.newProxyInstance(
            client,
            both,
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.invoke(listener, arguments);
              }
              listener.onMessage(asJakarta(arguments[0], Message.class));
              return null;
            });
  }
}
