package io.spillway.spring;

import jakarta.jms.JMSException;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** The health indicator, in Boot 4's API. */
final class Boot4HealthIndicator extends AbstractHealthIndicator {
  private final ManagedBroker broker;

  Boot4HealthIndicator(ManagedBroker broker) {
    super("Spillway health check failed");
    this.broker = broker;
  }

  @Override
  protected void doHealthCheck(Health.Builder health) throws JMSException {
    health.withDetail("broker", broker.location());
    String problem = broker.problem();
    if (problem.isEmpty()) {
      health.up();
    } else {
      health.down().withDetail("problem", problem);
    }
  }
}
