package io.spillway.server.migrate;

import static io.spillway.server.migrate.ActiveMqExtensions.call;
import static io.spillway.server.migrate.ActiveMqExtensions.callOrNull;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Asks Classic for the exact definitions of its durable subscriptions, as a network bridge does.
 * JMX shows {@code noLocal} as false for every offline one, and Classic deletes a subscription's
 * messages if a consumer opens it with another value.
 */
final class ClassicSubscriptions {
  private static final String PACKAGE = "org.apache.activemq.";
  private static final long ANSWER_SECONDS = 30;
  private static final String REQUEST =
      "syncDurableSubs=true\ndynamicallyIncludedDestinations=[topic://>]\n";

  private ClassicSubscriptions() {}

  static List<Backlog.Durable> list(SourceProvider provider) throws JMSException {
    Connection connection = provider.anotherConnection();
    try (connection) {
      var answer = new CompletableFuture<Object>();
      ask(JavaxBridge.unwrap(connection), answer);
      connection.start();
      List<Backlog.Durable> all = new ArrayList<>();
      Object infos =
          callOrNull(answer.get(ANSWER_SECONDS, TimeUnit.SECONDS), "getSubscriptionInfos");
      for (Object info : infos == null ? new Object[0] : (Object[]) infos) {
        all.add(
            new Backlog.Durable(
                (String) call(call(info, "getDestination"), "getPhysicalName"),
                (String) callOrNull(info, "getClientId"),
                Objects.toString(callOrNull(info, "getSubscriptionName"), ""),
                (String) callOrNull(info, "getSelector"),
                (boolean) call(info, "isNoLocal")));
      }
      return all;
    } catch (ReflectiveOperationException | ExecutionException | TimeoutException e) {
      throw SourceBroker.failure(
          "Classic did not define its durable subscriptions, which it can from 5.14 on.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SourceBroker.failure("Interrupted.", e);
    }
  }

  private static void ask(Object connection, CompletableFuture<Object> answer)
      throws ReflectiveOperationException, JMSException {
    ClassLoader loader = connection.getClass().getClassLoader();
    Class<?> listenerType = loader.loadClass(PACKAGE + "transport.TransportListener");
    InvocationHandler listener =
        (proxy, method, arguments) -> {
          if (method.getName().equals("onCommand")
              && arguments[0].getClass().getSimpleName().equals("BrokerSubscriptionInfo")) {
            answer.complete(arguments[0]);
          }
          return null;
        };
    connection
        .getClass()
        .getMethod("addTransportListener", listenerType)
        .invoke(
            connection, Proxy.newProxyInstance(loader, new Class<?>[] {listenerType}, listener));

    String name = "spillway-migrate-" + UUID.randomUUID();
    Object info = loader.loadClass(PACKAGE + "command.BrokerInfo").getConstructor().newInstance();
    callOrNull(
        info,
        "setBrokerId",
        loader
            .loadClass(PACKAGE + "command.BrokerId")
            .getConstructor(String.class)
            .newInstance(name));
    callOrNull(info, "setBrokerName", name);
    callOrNull(info, "setNetworkProperties", REQUEST);
    info.getClass().getMethod("setNetworkConnection", boolean.class).invoke(info, true);
    loader
        .loadClass(PACKAGE + "transport.Transport")
        .getMethod("oneway", Object.class)
        .invoke(call(connection, "getTransportChannel"), info);
  }
}
