package io.spillway.spring;

import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Boot's rule for turning an indicator off, whose own annotation differs between 3.5 and 4. */
abstract class HealthEnabled implements Condition {
  static final class Spillway extends HealthEnabled {
    Spillway() {
      super("management.health.spillway.enabled");
    }
  }

  static final class Jms extends HealthEnabled {
    Jms() {
      super("management.health.jms.enabled");
    }
  }

  private final String property;

  private HealthEnabled(String property) {
    this.property = property;
  }

  @Override
  public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
    Environment environment = context.getEnvironment();
    return environment.getProperty(
        property,
        Boolean.class,
        environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
  }
}
