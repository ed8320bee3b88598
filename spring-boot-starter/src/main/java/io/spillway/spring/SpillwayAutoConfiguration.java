package io.spillway.spring;

import jakarta.jms.ConnectionFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.jms.connection.CachingConnectionFactory;

/** Supplies the application's {@link ConnectionFactory}, unless it has one. */
// Boot 4 moved these classes, so each is named for both generations.
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jms.JmsAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.jms.JmsHealthContributorAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.health.JmsHealthContributorAutoConfiguration"
    },
    afterName = {
      "org.springframework.boot.autoconfigure.jms.JndiConnectionFactoryAutoConfiguration",
      "org.springframework.boot.jms.autoconfigure.JndiConnectionFactoryAutoConfiguration"
    })
@ConditionalOnMissingBean(ConnectionFactory.class)
@ConditionalOnProperty(name = "spillway.enabled", matchIfMissing = true)
public final class SpillwayAutoConfiguration {
  SpillwayAutoConfiguration() {}

  @Bean
  BrokerAccess spillwayBrokerAccess(ConfigurableEnvironment environment) {
    return new BrokerAccess(new SpillwayProperties(environment));
  }

  @Bean
  ConnectionFactory jmsConnectionFactory(
      BrokerAccess broker,
      ObjectProvider<XAConnectionFactoryWrapper> jta,
      ConfigurableEnvironment environment)
      throws Exception {
    XAConnectionFactoryWrapper enlisting = jta.getIfAvailable();
    if (enlisting != null) {
      return enlisting.wrapConnectionFactory(broker.factory());
    }
    Binder binder = Binder.get(environment);
    // An embedded connection costs nothing to open, and a cached one would keep the JVM running.
    if (!binder.bind("spring.jms.cache.enabled", Boolean.class).orElse(!broker.isEmbedded())) {
      return broker.factory();
    }
    var caching = new CachingConnectionFactory(broker.factory());
    caching.setCacheConsumers(
        binder.bind("spring.jms.cache.consumers", Boolean.class).orElse(false));
    binder.bind("spring.jms.cache.producers", Boolean.class).ifBound(caching::setCacheProducers);
    binder
        .bind("spring.jms.cache.session-cache-size", Integer.class)
        .ifBound(caching::setSessionCacheSize);
    return caching;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @Conditional(HealthEnabled.class)
  static final class Boot3Health {
    @Bean
    @ConditionalOnMissingBean(name = "spillwayHealthIndicator")
    Boot3HealthIndicator spillwayHealthIndicator(BrokerAccess broker) {
      return new Boot3HealthIndicator(broker);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @Conditional(HealthEnabled.class)
  static final class Boot4Health {
    @Bean
    @ConditionalOnMissingBean(name = "spillwayHealthIndicator")
    Boot4HealthIndicator spillwayHealthIndicator(BrokerAccess broker) {
      return new Boot4HealthIndicator(broker);
    }
  }
}
