<?xml version="1.0" encoding="UTF-8"?>
<!-- Only WildFly reads this. It takes a lookup name with no prefix to be the application's own. -->
<jboss-web>
  <resource-env-ref>
    <resource-env-ref-name>jms/spillway</resource-env-ref-name>
    <jndi-name>java:/jms/spillway</jndi-name>
  </resource-env-ref>
  <resource-env-ref>
    <resource-env-ref-name>jms/orders</resource-env-ref-name>
    <jndi-name>java:/jms/orders</jndi-name>
  </resource-env-ref>
  <resource-env-ref>
    <resource-env-ref-name>jms/invoices</resource-env-ref-name>
    <jndi-name>java:/jms/invoices</jndi-name>
  </resource-env-ref>
</jboss-web>
