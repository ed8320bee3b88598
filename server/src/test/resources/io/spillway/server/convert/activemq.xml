<?xml version="1.0" encoding="UTF-8"?>
<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://activemq.apache.org/schema/core activemq-core.xsd">
  <bean class="org.springframework.beans.factory.config.PropertyPlaceholderConfigurer">
    <property name="locations" value="file:${activemq.conf}/credentials.properties"/>
  </bean>
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="shop"
          dataDirectory="${activemq.data}" schedulerSupport="true" populateJMSXUserID="true">
    <destinations>
      <queue physicalName="shop.orders"/>
      <queue physicalName="Consumer.billing.VirtualTopic.Sales"/>
      <topic physicalName="shop.news"/>
    </destinations>
    <destinationPolicy>
      <policyMap>
        <policyEntries>
          <policyEntry queue="shop.>" memoryLimit="5 mb">
            <deadLetterStrategy>
              <individualDeadLetterStrategy queuePrefix="DLQ." processExpired="false"/>
            </deadLetterStrategy>
          </policyEntry>
          <policyEntry queue="shop.ledger" allConsumersExclusiveByDefault="true"/>
        </policyEntries>
      </policyMap>
    </destinationPolicy>
    <destinationInterceptors>
      <virtualDestinationInterceptor>
        <virtualDestinations>
          <virtualTopic name="VirtualTopic.>" prefix="Consumer.*."/>
          <compositeQueue name="shop.in">
            <forwardTo>
              <queue physicalName="shop.orders"/>
              <filteredDestination selector="amount &gt; 100 AND city = 'Köln'" queue="shop.review"/>
            </forwardTo>
          </compositeQueue>
        </virtualDestinations>
      </virtualDestinationInterceptor>
    </destinationInterceptors>
    <plugins>
      <redeliveryPlugin>
        <redeliveryPolicyMap>
          <redeliveryPolicyMap>
            <defaultEntry>
              <redeliveryPolicy maximumRedeliveries="1" initialRedeliveryDelay="10" redeliveryDelay="10"/>
            </defaultEntry>
          </redeliveryPolicyMap>
        </redeliveryPolicyMap>
      </redeliveryPlugin>
      <simpleAuthenticationPlugin>
        <users>
          <authenticationUser username="ops" password="${ops.password:ops-secret}" groups="admins"/>
          <authenticationUser username="till" password="till-secret" groups="sellers"/>
        </users>
      </simpleAuthenticationPlugin>
      <authorizationPlugin>
        <map>
          <authorizationMap>
            <authorizationEntries>
              <authorizationEntry queue=">" read="admins" write="admins" admin="admins"/>
              <authorizationEntry topic=">" read="admins" write="admins" admin="admins"/>
              <authorizationEntry queue="shop.in" write="sellers"/>
              <authorizationEntry topic="shop.in" write="sellers"/>
              <authorizationEntry topic="ActiveMQ.Advisory.>" read="*" write="*" admin="*"/>
            </authorizationEntries>
          </authorizationMap>
        </map>
      </authorizationPlugin>
    </plugins>
    <persistenceAdapter>
      <kahaDB directory="${activemq.data}/kahadb" journalMaxFileLength="1mb"/>
    </persistenceAdapter>
    <systemUsage>
      <systemUsage sendFailIfNoSpaceAfterTimeout="3000">
        <memoryUsage><memoryUsage limit="16 mb"/></memoryUsage>
      </systemUsage>
    </systemUsage>
    <transportConnectors>
      <transportConnector name="openwire"
          uri="tcp://127.0.0.1:${port:61616}?maximumConnections=500&amp;wireFormat.maxFrameSize=1048576"/>
    </transportConnectors>
  </broker>
  <import resource="jetty.xml"/>
</beans>
