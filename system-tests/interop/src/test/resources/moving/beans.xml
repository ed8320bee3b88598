<?xml version="1.0" encoding="UTF-8"?>
<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://www.springframework.org/schema/beans https://www.springframework.org/schema/beans/spring-beans.xsd">

  <bean id="factory" class="org.apache.activemq.ActiveMQConnectionFactory">
    <property name="brokerURL" value="${broker.url}"/>
    <property name="useAsyncSend" value="true"/>
    <property name="redeliveryPolicy.maximumRedeliveries" value="2"/>
    <property name="redeliveryPolicy.initialRedeliveryDelay" value="10"/>
    <property name="redeliveryPolicy.redeliveryDelay" value="10"/>
    <property name="prefetchPolicy">
      <bean class="org.apache.activemq.ActiveMQPrefetchPolicy">
        <property name="queuePrefetch" value="1"/>
      </bean>
    </property>
  </bean>

  <bean id="orders" class="org.apache.activemq.command.ActiveMQQueue">
    <constructor-arg value="orders"/>
  </bean>

  <bean id="prices" class="org.apache.activemq.command.ActiveMQTopic">
    <property name="physicalName" value="prices"/>
  </bean>

  <bean id="template" class="org.springframework.jms.core.JmsTemplate">
    <property name="connectionFactory" ref="factory"/>
    <property name="defaultDestination" ref="orders"/>
  </bean>

  <bean class="org.springframework.jms.listener.DefaultMessageListenerContainer">
    <property name="connectionFactory" ref="factory"/>
    <property name="destination" ref="orders"/>
    <property name="sessionTransacted" value="true"/>
    <property name="messageListener" ref="listener"/>
  </bean>
</beans>
