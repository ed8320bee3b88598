package io.spillway.spring;

import jakarta.jms.JMSException;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** The health indicator, in Boot 4's API. */
final class Boot4HealthIndicator extends AbstractHealthIndicator {
  private final HealthCheck check;

  Boot4HealthIndicator(HealthCheck check) {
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
