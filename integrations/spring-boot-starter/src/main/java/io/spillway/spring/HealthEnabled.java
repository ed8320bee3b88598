package io.spillway.spring;

import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Boot's rule for turning an indicator off, whose own annotation differs between 3.5 and 4. */
final class HealthEnabled implements Condition {
  @Override
  public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
    Environment environment = context.getEnvironment();
    return environment.getProperty(
        "management.health.spillway.enabled",
        Boolean.class,
        environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
  }
}
