package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shows a {@code javax.jms} object through the {@code jakarta.jms} interfaces, which differ only in
 * their package. Many providers that people move away from have no other client.
 */
record JavaxBridge(Object target) implements InvocationHandler {
  private static final String JAVAX = "javax.jms";
  private static final String JAKARTA = "jakarta.jms";

  /** For each class, the {@code javax.jms} interfaces that it has. */
  private static final ClassValue<Set<Class<?>>> JAVAX_INTERFACES =
      new ClassValue<>() {
        @Override
        protected Set<Class<?>> computeValue(Class<?> type) {
          Set<Class<?>> found = new LinkedHashSet<>();
          if (type.isInterface() && type.getPackageName().equals(JAVAX)) {
            found.add(type);
          }
          Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
              .forEach(parent -> found.addAll(get(parent)));
          return found;
        }
      };

  /** Returns a {@code jakarta.jms} view of a {@code javax.jms} object, and any other as it is. */
  static Object wrap(Object object) {
    Set<Class<?>> old = JAVAX_INTERFACES.get(object.getClass());
    if (old.isEmpty()) {
      return object;
    }
    ClassLoader ours = Message.class.getClassLoader();
    return Proxy.newProxyInstance(
        ours,
        old.stream().map(type -> counterpart(type, JAKARTA, ours)).toArray(Class<?>[]::new),
        new JavaxBridge(object));
  }

  /** Returns the provider's own object. */
  static Object unwrap(Object object) {
    return Proxy.isProxyClass(object.getClass())
            && Proxy.getInvocationHandler(object) instanceof JavaxBridge bridge
        ? bridge.target
        : object;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Exception {
    ClassLoader theirs = target.getClass().getClassLoader();
    Class<?>[] types =
        Stream.of(method.getParameterTypes())
            .map(type -> counterpart(type, JAVAX, theirs))
            .toArray(Class<?>[]::new);
    Object[] values =
        arguments == null
            ? new Object[0]
            : Arrays.stream(arguments).map(value -> value == null ? null : unwrap(value)).toArray();
    Class<?> owner = counterpart(method.getDeclaringClass(), JAVAX, theirs);
    try {
      Object result = owner.getMethod(method.getName(), types).invoke(target, values);
      // The body of an object message is the application's, whatever it implements.
      boolean isJms = method.getReturnType().getPackageName().equals(JAKARTA);
      return result != null && isJms ? wrap(result) : result;
    } catch (InvocationTargetException e) {
      throw translate(requireNonNull(e.getCause()));
    }
  }

  private static Exception translate(Throwable thrown) {
    if (thrown instanceof RuntimeException unchecked) {
      return unchecked;
    }
    String message = String.valueOf(thrown.getMessage());
    JMSException translated =
        thrown.getClass().getName().equals(JAVAX + ".MessageEOFException")
            ? new MessageEOFException(message)
            : new JMSException(message);
    translated.initCause(thrown);
    return translated;
  }

  private static Class<?> counterpart(Class<?> type, String inPackage, ClassLoader loader) {
    if (!type.getPackageName().equals(JAVAX) && !type.getPackageName().equals(JAKARTA)) {
      return type;
    }
    try {
      return Class.forName(inPackage + "." + type.getSimpleName(), false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(inPackage + " has no " + type.getSimpleName(), e);
    }
  }
}
