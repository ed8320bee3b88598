package io.spillway.spring;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Gives the embedded broker's metrics to Micrometer, if the application has it. */
@AutoConfiguration(after = SpillwayAutoConfiguration.class)
@ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
@ConditionalOnBean(ManagedBroker.class)
public final class SpillwayMetricsAutoConfiguration {
  SpillwayMetricsAutoConfiguration() {}

  @Bean
  BrokerMeters spillwayMeters(ManagedBroker broker) {
    return new BrokerMeters(broker);
  }
}
