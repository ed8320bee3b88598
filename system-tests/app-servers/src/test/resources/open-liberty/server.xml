<server>
  <featureManager>
    <feature>cdi-4.0</feature>
    <feature>connectors-2.1</feature>
    <feature>enterpriseBeansLite-4.0</feature>
    <feature>jndi-1.0</feature>
    <feature>mdb-4.0</feature>
    <feature>messaging-3.1</feature>
    <feature>servlet-6.0</feature>
  </featureManager>
  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${http.port}" httpsPort="-1"/>

  <resourceAdapter id="spillway" location="${server.config.dir}/spillway.rar">
    <properties.spillway brokerURL="${spillway.url}"/>
  </resourceAdapter>

  <jmsConnectionFactory jndiName="jms/spillway">
    <properties.spillway/>
  </jmsConnectionFactory>
  <jmsConnectionFactory jndiName="jms/local">
    <properties.spillway transactionSupport="LocalTransaction"/>
  </jmsConnectionFactory>
  <jmsQueue id="orders" jndiName="jms/orders">
    <properties.spillway destinationName="orders"/>
  </jmsQueue>
  <jmsQueue id="invoices" jndiName="jms/invoices">
    <properties.spillway destinationName="invoices"/>
  </jmsQueue>

  <webApplication location="shop.war">
    <classloader classProviderRef="spillway"/>
  </webApplication>
  <jmsActivationSpec id="shop/Billing">
    <properties.spillway/>
  </jmsActivationSpec>
</server>
