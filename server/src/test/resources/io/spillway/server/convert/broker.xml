<?xml version="1.0"?>
<configuration xmlns="urn:activemq" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
               xsi:schemaLocation="urn:activemq /schema/artemis-configuration.xsd">
  <core xmlns="urn:activemq:core">
    <name>shop</name>
    <journal-type>NIO</journal-type>
    <journal-directory>${data}/journal</journal-directory>
    <journal-file-size>1M</journal-file-size>
    <id-cache-size>5000</id-cache-size>
    <acceptors>
      <acceptor name="main">tcp://127.0.0.1:${port:61616}?protocols=CORE;useEpoll=true;connectionsAllowed=500</acceptor>
    </acceptors>
    <security-settings>
      <security-setting match="#">
        <permission type="send" roles="admins"/>
        <permission type="consume" roles="admins"/>
        <permission type="createAddress" roles="admins"/>
        <permission type="manage" roles="admins"/>
      </security-setting>
      <security-setting match="shop.#">
        <permission type="send" roles="admins, sellers"/>
        <permission type="consume" roles="admins"/>
      </security-setting>
    </security-settings>
    <address-settings>
      <address-setting match="#">
        <dead-letter-address>DLA</dead-letter-address>
        <max-delivery-attempts>2</max-delivery-attempts>
        <redelivery-delay-multiplier>2.0</redelivery-delay-multiplier>
        <address-full-policy>PAGE</address-full-policy>
      </address-setting>
      <address-setting match="shop.#">
        <redelivery-delay>20</redelivery-delay>
        <auto-create-dead-letter-resources>true</auto-create-dead-letter-resources>
        <expiry-address>Late</expiry-address>
      </address-setting>
      <address-setting match="small.*">
        <max-size-messages>2</max-size-messages>
        <address-full-policy>FAIL</address-full-policy>
      </address-setting>
    </address-settings>
    <diverts>
      <divert name="urgent">
        <address>shop.in</address>
        <forwarding-address>shop.review</forwarding-address>
        <filter string="AMQPriority &gt; 7"/>
      </divert>
    </diverts>
    <addresses>
      <address name="DLA"><anycast><queue name="Failed"/></anycast></address>
      <address name="shop.in"><anycast><queue name="shop.orders"/></anycast></address>
      <address name="shop.review"><anycast><queue name="shop.review"/></anycast></address>
      <address name="prices"><anycast><queue name="prices" last-value-key="sku"/></anycast></address>
      <address name="news"><multicast><queue name="archive"><filter string="kept = true"/></queue></multicast></address>
    </addresses>
  </core>
</configuration>
