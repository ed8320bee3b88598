package io.spillway.spring;

import jakarta.jms.JMSException;
import java.util.Map;

/**
 * One component of Actuator's health, in terms that both generations of Boot can use.
 *
 * @param details what the component shows, whatever the outcome
 * @param downOnProblem false if a broker that answers counts as up, even with a full disk
 */
record HealthCheck(HealthProbe probe, Map<String, String> details, boolean downOnProblem) {
  static HealthCheck spillway(ManagedBroker broker) {
    return new HealthCheck(broker.probe(), Map.of("broker", broker.location()), true);
  }

  /** Takes the place of Boot's own, which would wait as long as the application's factory does. */
  static HealthCheck jms(ManagedBroker broker) {
    return new HealthCheck(broker.probe(), Map.of("provider", "Spillway"), false);
  }

  /** Returns why the component is down; empty if it is up. */
  String problem() throws JMSException {
    String problem = probe.problem();
    return downOnProblem ? problem : "";
  }
}
