package io.spillway.spring;

import jakarta.jms.ConnectionFactory;
import org.springframework.beans.factory.ListableBeanFactory;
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

/** Supplies the application's {@link ConnectionFactory}, unless it has one. */
// Boot 4 moved these classes, so each is named for both generations.
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jms.activemq.ActiveMQAutoConfiguration",
      "org.springframework.boot.activemq.autoconfigure.ActiveMQAutoConfiguration",
      "org.springframework.boot.autoconfigure.jms.artemis.ArtemisAutoConfiguration",
      "org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration",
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
  SpillwayProperties spillwayProperties(ConfigurableEnvironment environment) {
    return new SpillwayProperties(environment);
  }

  @Bean
  ManagedBroker spillwayBrokerAccess(SpillwayProperties properties, ListableBeanFactory beans) {
    ActiveMqBeans.check(beans, properties.hasOwnUrl());
    return new ManagedBroker(properties);
  }

  @Bean
  static JtaFactoryBeans spillwayJtaFactoryBeans() {
    return new JtaFactoryBeans();
  }

  /** Chooses as Boot does for its own starters: JTA, else a pool, else a cache. */
  @Bean
  ConnectionFactory jmsConnectionFactory(
      ManagedBroker broker,
      SpillwayProperties properties,
      ObjectProvider<XAConnectionFactoryWrapper> jta,
      ConfigurableEnvironment environment)
      throws Exception {
    XAConnectionFactoryWrapper enlisting = jta.getIfAvailable();
    ConnectionFactory factory;
    if (enlisting != null) {
      factory = enlisting.wrapConnectionFactory(broker.factory());
    } else if (properties.activeMq().wantsPool()) {
      factory = PooledFactory.over(broker.factory(), properties.activeMq());
    } else {
      factory = cachedIfWanted(broker, Binder.get(environment));
    }
    properties.activeMq().reportUnused(); // Only now have all the others been read.
    return factory;
  }

  private static ConnectionFactory cachedIfWanted(ManagedBroker broker, Binder binder) {
    // An embedded connection costs nothing to open, and a cached one would keep the JVM running.
    // But a cached consumer keeps its subscription between receives, which changes what it gets.
    boolean consumers = binder.bind("spring.jms.cache.consumers", Boolean.class).orElse(false);
    boolean byDefault = consumers || !broker.isEmbedded();
    if (!binder.bind("spring.jms.cache.enabled", Boolean.class).orElse(byDefault)) {
      return broker.factory();
    }
    var caching = new TransactionSharingCache(broker.factory());
    caching.setCacheConsumers(consumers);
    binder.bind("spring.jms.cache.producers", Boolean.class).ifBound(caching::setCacheProducers);
    binder
        .bind("spring.jms.cache.session-cache-size", Integer.class)
        .ifBound(caching::setSessionCacheSize);
    return caching;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  static final class Boot3Health {
    @Bean
    @Conditional(HealthEnabled.Spillway.class)
    @ConditionalOnMissingBean(name = "spillwayHealthIndicator")
    Boot3HealthIndicator spillwayHealthIndicator(ManagedBroker broker) {
      return new Boot3HealthIndicator(HealthCheck.spillway(broker));
    }

    @Bean
    @Conditional(HealthEnabled.Jms.class)
    @ConditionalOnMissingBean(name = {"jmsHealthIndicator", "jmsHealthContributor"})
    Boot3HealthIndicator jmsHealthContributor(ManagedBroker broker) {
      return new Boot3HealthIndicator(HealthCheck.jms(broker));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  static final class Boot4Health {
    @Bean
    @Conditional(HealthEnabled.Spillway.class)
    @ConditionalOnMissingBean(name = "spillwayHealthIndicator")
    Boot4HealthIndicator spillwayHealthIndicator(ManagedBroker broker) {
      return new Boot4HealthIndicator(HealthCheck.spillway(broker));
    }

    @Bean
    @Conditional(HealthEnabled.Jms.class)
    @ConditionalOnMissingBean(name = {"jmsHealthIndicator", "jmsHealthContributor"})
    Boot4HealthIndicator jmsHealthContributor(ManagedBroker broker) {
      return new Boot4HealthIndicator(HealthCheck.jms(broker));
    }
  }
}
