package io.spillway.ra.outbound;

import jakarta.jms.JMSException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * The proxy between an application and one of the provider's pooled objects. Nearly all of their
 * hundred or so methods are forwarded in the same way, so only the special cases are written out.
 */
abstract sealed class PooledProxy implements InvocationHandler
    permits SessionProxy, SessionChildProxy {
  private static final Object[] NO_ARGUMENTS = {};

  static <T> T proxy(Class<T> type, PooledProxy proxyHandler) {
    return type.cast(
        Proxy.newProxyInstance(
            PooledProxy.class.getClassLoader(), new Class<?>[] {type}, proxyHandler));
  }

  /** Handles a call, other than {@code close} and those of {@code Object}. */
  abstract @Nullable Object handle(Method method, Object[] arguments) throws JMSException;

  abstract void close();

  @Override
  public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws JMSException {
    Object[] arguments = given == null ? NO_ARGUMENTS : given;
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "Spillway " + proxy.getClass().getInterfaces()[0].getSimpleName();
      case "close" -> {
        close();
        yield null;
      }
      default -> handle(method, arguments);
    };
  }

  /** Calls the provider's object, and lets its exceptions through as they are. */
  static @Nullable Object forward(Object target, Method method, Object[] arguments)
      throws JMSException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof JMSException checked) {
        throw checked;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new LinkageError("The JMS method " + method + " is not public.", e);
    }
  }
}
