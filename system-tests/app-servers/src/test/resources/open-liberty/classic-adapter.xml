<server>
  <featureManager>
    <feature>connectors-2.1</feature>
    <feature>jndi-1.0</feature>
    <feature>mdb-4.0</feature>
    <feature>messaging-3.1</feature>
    <feature>servlet-6.0</feature>
  </featureManager>
  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${http.port}" httpsPort="-1"/>

  <resourceAdapter id="activemq" location="${server.config.dir}/activemq.rar">
    <properties.activemq ServerUrl="${spillway.url}" UserName="shop" Password="secret"/>
  </resourceAdapter>
  <jmsConnectionFactory jndiName="jms/factory">
    <properties.activemq/>
  </jmsConnectionFactory>

  <jmsQueue id="orders" jndiName="orders">
    <properties.activemq PhysicalName="orders"/>
  </jmsQueue>

  <webApplication location="shop.war"/>
  <jmsActivationSpec id="shop/Clerk">
    <properties.activemq/>
  </jmsActivationSpec>
</server>
