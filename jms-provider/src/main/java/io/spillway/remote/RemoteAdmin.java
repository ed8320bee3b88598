package io.spillway.remote;

import io.spillway.admin.BrokerAdmin;
import io.spillway.link.AdminErrors;
import io.spillway.link.BrokerLink;
import io.spillway.wire.AdminCalls;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The admin interface of a remote broker, on a connection of its own. A call whose answer is lost
 * is never made again here, since a second purge could take other messages.
 */
final class RemoteAdmin implements InvocationHandler {
  private final BrokerLink link;
  private final Supplier<ClientTransport> line;
  private final AtomicBoolean closed = new AtomicBoolean();

  private RemoteAdmin(BrokerLink link) {
    this.link = link;
    this.line =
        link instanceof FailoverLink failover
            ? () -> failover.await(closed::get).line
            : () -> ((RemoteLink) link).line;
  }

  static BrokerAdmin over(BrokerLink link) {
    return (BrokerAdmin)
        Proxy.newProxyInstance(
            BrokerAdmin.class.getClassLoader(),
            new Class<?>[] {BrokerAdmin.class},
            new RemoteAdmin(link));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) {
    Object[] arguments = given == null ? new Object[0] : given;
    try {
      return switch (method.getName()) {
        case "toString" -> "BrokerAdmin[remote]";
        case "hashCode" -> System.identityHashCode(proxy);
        case "equals" -> proxy == arguments[0];
        case "close" -> {
          if (closed.compareAndSet(false, true)) {
            ClientTransport.unlessLost(link::close);
          }
          yield null;
        }
        default -> call(method, arguments);
      };
    } catch (RuntimeException e) {
      throw AdminErrors.from(e);
    }
  }

  private @Nullable Object call(Method method, Object[] arguments) {
    if (closed.get()) {
      throw AdminErrors.closed();
    }
    return AdminCalls.outcome(method, line.get().call(AdminCalls.request(method, arguments)));
  }
}
