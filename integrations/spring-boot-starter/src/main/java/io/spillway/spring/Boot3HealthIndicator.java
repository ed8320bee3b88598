package io.spillway.spring;

import jakarta.jms.JMSException;
import org.springframework.boot.actuate.health.AbstractHealthIndicator;
import org.springframework.boot.actuate.health.Health;

/** The health indicator, in Boot 3's API. */
final class Boot3HealthIndicator extends AbstractHealthIndicator {
  private final HealthCheck check;

  Boot3HealthIndicator(HealthCheck check) {
    super("Spillway health check failed");
    this.check = check;
  }

  @Override
  protected void doHealthCheck(Health.Builder health) throws JMSException {
    health.withDetails(check.details());
    String problem = check.problem();
    if (problem.isEmpty()) {
      health.up();
    } else {
      health.down().withDetail("problem", problem);
    }
  }
}
