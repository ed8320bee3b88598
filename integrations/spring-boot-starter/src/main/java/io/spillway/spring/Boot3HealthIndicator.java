package io.spillway.spring;

import jakarta.jms.JMSException;
import org.springframework.boot.actuate.health.AbstractHealthIndicator;
import org.springframework.boot.actuate.health.Health;

/** The health indicator, in Boot 3's API. */
final class Boot3HealthIndicator extends AbstractHealthIndicator {
  private final ManagedBroker broker;

  Boot3HealthIndicator(ManagedBroker broker) {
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
