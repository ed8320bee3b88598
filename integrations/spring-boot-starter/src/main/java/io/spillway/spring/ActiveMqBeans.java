package io.spillway.spring;

import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Refuses beans that would have configured an ActiveMQ factory, and that Spillway would ignore. */
final class ActiveMqBeans {
  /** Where Boot 3.5 and Boot 4 keep their types for ActiveMQ Classic and Artemis. */
  private static final List<String> NAME_PREFIXES =
      List.of(
          "org.springframework.boot.autoconfigure.jms.activemq.ActiveMQ",
          "org.springframework.boot.autoconfigure.jms.artemis.Artemis",
          "org.springframework.boot.activemq.autoconfigure.ActiveMQ",
          "org.springframework.boot.artemis.autoconfigure.Artemis");

  private ActiveMqBeans() {}

  static void check(ListableBeanFactory beans, boolean hasOwnUrl) {
    for (String prefix : NAME_PREFIXES) {
      String advice = "Give its settings as spillway.* properties, and remove it.";
      refuse(beans, prefix + "ConnectionFactoryCustomizer", advice);
      refuse(beans, prefix + "ConfigurationCustomizer", advice);
      if (!hasOwnUrl) {
        refuse(beans, prefix + "ConnectionDetails", "Name the server in spillway.broker-url.");
      }
    }
  }

  private static void refuse(ListableBeanFactory beans, String typeName, String advice) {
    if (!ClassUtils.isPresent(typeName, null)) {
      return;
    }
    Class<?> type = ClassUtils.resolveClassName(typeName, null);
    String[] names = beans.getBeanNamesForType(type, true, false);
    if (names.length > 0) {
      throw new IllegalStateException(
          "Bean '%s' is an %s, which Spillway cannot use. %s"
              .formatted(names[0], type.getSimpleName(), advice));
    }
  }
}
