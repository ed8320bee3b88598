package io.spillway.spring;

import io.spillway.jms.SpillwayConnectionFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;

/**
 * Under JTA, adds the beans by which Boot's starters let an application choose whether its sessions
 * join the transaction. A condition would not do: a transaction manager's starter orders itself
 * before Boot's own configuration, and knows nothing of this one.
 */
final class JtaFactoryBeans implements BeanDefinitionRegistryPostProcessor {
  private static final String MAIN = "jmsConnectionFactory";
  private static final String XA = "xaJmsConnectionFactory";
  private static final String NON_XA = "nonXaJmsConnectionFactory";
  private static final String BROKER = "spillwayBrokerAccess";

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
    boolean jta =
        registry instanceof ListableBeanFactory beans
            && beans.getBeanNamesForType(XAConnectionFactoryWrapper.class, true, false).length > 0;
    if (!jta || registry.containsBeanDefinition(NON_XA)) {
      return;
    }
    registry.getBeanDefinition(MAIN).setPrimary(true);
    registry.registerAlias(MAIN, XA);
    var plain = new RootBeanDefinition();
    plain.setTargetType(SpillwayConnectionFactory.class);
    plain.setFactoryBeanName(BROKER);
    plain.setFactoryMethodName("factory");
    plain.setDestroyMethodName(""); // Its owner closes it, after every bean that uses the broker.
    registry.registerBeanDefinition(NON_XA, plain);
  }
}
