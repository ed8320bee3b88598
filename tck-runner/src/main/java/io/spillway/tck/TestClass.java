package io.spillway.tck;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A class of the TCK's tests, which are published in two forms: for JUnit, and for JavaTest. */
record TestClass(Class<?> type) {
  Stream<String> testNames() {
    return Stream.of(type.getDeclaredMethods())
        .filter(m -> Modifier.isPublic(m.getModifiers()) && !Modifier.isStatic(m.getModifiers()))
        .filter(m -> m.getParameterCount() == 0 && m.getReturnType() == void.class && isTest(m))
        .map(Method::getName)
        .sorted();
  }

  /** In the JUnit form two private helpers also carry {@code @Test}, and are skipped. */
  private boolean isTest(Method method) {
    return javaTestSetUp() == null
        ? method.isAnnotationPresent(Test.class)
        : !method.getName().equals("cleanup") && !method.getName().startsWith("setup");
  }

  /** Runs a test, and cleans up whatever happens. The first failure is the one thrown. */
  void run(String testName, Properties properties) throws Exception {
    Object instance = type.getConstructor().newInstance();
    Method setUp = javaTestSetUp();
    AutoCloseable cleanUp =
        setUp == null
            ? () -> invokeAll(instance, AfterEach.class)
            : () -> type.getMethod("cleanup").invoke(instance);
    try (cleanUp) {
      if (setUp == null) {
        invokeAll(instance, BeforeEach.class);
      } else {
        // The class's own main would do this, but it listens on every interface.
        setUp.invoke(instance, new String[0], properties);
      }
      type.getMethod(testName).invoke(instance);
    }
  }

  /** Returns null for a class in the JUnit form. */
  private @Nullable Method javaTestSetUp() {
    try {
      return type.getDeclaredMethod("setup", String[].class, Properties.class);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  private void invokeAll(Object instance, Class<? extends Annotation> marker)
      throws ReflectiveOperationException {
    for (Method method : type.getMethods()) {
      if (method.isAnnotationPresent(marker)) {
        method.invoke(instance);
      }
    }
  }
}
