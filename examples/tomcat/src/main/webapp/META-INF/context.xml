<?xml version="1.0" encoding="UTF-8"?>
<Context>
  <Resource name="jms/factory" type="jakarta.jms.ConnectionFactory"
            factory="io.spillway.jndi.SpillwayObjectFactory" closeMethod="close"
            brokerURL="vm://shop" dataDir="${catalina.base}/spillway-data/shop" memoryLimit="32MB"
            shutdownGrace="30s"/>
  <Resource name="jms/orders" type="jakarta.jms.Queue"
            factory="io.spillway.jndi.SpillwayObjectFactory" destinationName="orders"/>
</Context>
