package io.spillway.junit;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.XAConnectionFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Resolves the parameters of {@link WithBroker}. All state is in JUnit's store, per test. */
final class SpillwayExtension implements ParameterResolver {
  private static final ExtensionContext.Namespace BROKERS =
      ExtensionContext.Namespace.create(SpillwayExtension.class);

  /** JUnit closes the first of these interfaces from 5.13 on, and the second before that. */
  @SuppressWarnings("deprecation")
  private record Stored(TestBroker broker)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() {
      broker.close();
    }
  }

  /** Otherwise a constructor's broker would belong to the class, and be shared by its tests. */
  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == TestBroker.class || type == JMSContext.class || isFactory(type);
  }

  private static boolean isFactory(Class<?> type) {
    return type.isAssignableFrom(SpillwayConnectionFactory.class)
        && (ConnectionFactory.class.isAssignableFrom(type)
            || XAConnectionFactory.class.isAssignableFrom(type));
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    TestBroker broker =
        context
            .getStore(BROKERS)
            .getOrComputeIfAbsent(
                settingsAt(context),
                settings -> new Stored(TestBroker.start(settings.toArray(String[]::new))),
                Stored.class)
            .broker();
    Class<?> type = parameter.getParameter().getType();
    if (type == TestBroker.class) {
      return broker;
    }
    return type == JMSContext.class ? broker.createContext() : broker.connectionFactory();
  }

  /** From the outermost class inwards, so that the nearest value of a key comes last. */
  private static List<String> settingsAt(ExtensionContext context) {
    List<String> settings = new ArrayList<>();
    context.getParent().ifPresent(parent -> settings.addAll(settingsAt(parent)));
    AnnotationSupport.findAnnotation(context.getElement(), WithBroker.class)
        .ifPresent(annotation -> settings.addAll(List.of(annotation.value())));
    return settings;
  }
}
