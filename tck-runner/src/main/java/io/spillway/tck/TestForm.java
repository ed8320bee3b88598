package io.spillway.tck;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The two forms in which the TCK's tests are published, and how each is found and run. */
enum TestForm {
  /** Annotated methods. Two private helpers also carry {@code @Test}, and are skipped. */
  JUNIT {
    @Override
    boolean isTest(Method method) {
      return method.isAnnotationPresent(Test.class);
    }

    @Override
    void setUp(Object instance, Properties properties) throws ReflectiveOperationException {
      invokeAll(instance, BeforeEach.class);
    }

    @Override
    void cleanUp(Object instance) throws ReflectiveOperationException {
      invokeAll(instance, AfterEach.class);
    }
  },

  /** Plain methods. Their classes' {@code main} listens on every interface, so it is never run. */
  JAVATEST {
    @Override
    boolean isTest(Method method) {
      return !method.getName().equals("cleanup") && !method.getName().startsWith("setup");
    }

    @Override
    void setUp(Object instance, Properties properties) throws ReflectiveOperationException {
      instance
          .getClass()
          .getMethod("setup", String[].class, Properties.class)
          .invoke(instance, new String[0], properties);
    }

    @Override
    void cleanUp(Object instance) throws ReflectiveOperationException {
      instance.getClass().getMethod("cleanup").invoke(instance);
    }
  };

  abstract boolean isTest(Method method);

  abstract void setUp(Object instance, Properties properties) throws ReflectiveOperationException;

  abstract void cleanUp(Object instance) throws ReflectiveOperationException;

  static TestForm of(Class<?> type) {
    try {
      type.getDeclaredMethod("setup", String[].class, Properties.class);
      return JAVATEST;
    } catch (NoSuchMethodException e) {
      return JUNIT;
    }
  }

  Stream<String> testNames(Class<?> type) {
    return Stream.of(type.getDeclaredMethods())
        .filter(m -> Modifier.isPublic(m.getModifiers()) && !Modifier.isStatic(m.getModifiers()))
        .filter(m -> m.getParameterCount() == 0 && m.getReturnType() == void.class && isTest(m))
        .map(Method::getName)
        .sorted();
  }

  /** Runs a test, and cleans up whatever happens. The first failure is the one thrown. */
  void run(Class<?> type, String testName, Properties properties) throws Exception {
    Object instance = type.getConstructor().newInstance();
    AutoCloseable cleanUp = () -> cleanUp(instance);
    try (cleanUp) {
      setUp(instance, properties);
      type.getMethod(testName).invoke(instance);
    }
  }

  private static void invokeAll(Object instance, Class<? extends Annotation> marker)
      throws ReflectiveOperationException {
    for (Method method : instance.getClass().getMethods()) {
      if (method.isAnnotationPresent(marker)) {
        method.invoke(instance);
      }
    }
  }
}
