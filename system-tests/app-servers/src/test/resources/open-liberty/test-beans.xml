<server>
  <jmsQueue id="echo" jndiName="jms/echo">
    <properties.spillway destinationName="echo"/>
  </jmsQueue>
  <jmsQueue id="payments" jndiName="jms/payments">
    <properties.spillway destinationName="payments"/>
  </jmsQueue>
  <jmsQueue id="anything" jndiName="jms/anything">
    <properties.spillway destinationName="anything"/>
  </jmsQueue>
  <jmsQueue id="refused" jndiName="jms/refused">
    <properties.spillway destinationName="refused"/>
  </jmsQueue>
  <jmsActivationSpec id="shop/Refuser">
    <properties.spillway/>
  </jmsActivationSpec>
  <jmsActivationSpec id="shop/Echo">
    <properties.spillway/>
  </jmsActivationSpec>
  <jmsActivationSpec id="shop/NewsReader">
    <properties.spillway/>
  </jmsActivationSpec>
  <jmsActivationSpec id="shop/Payment">
    <properties.spillway/>
  </jmsActivationSpec>
  <jmsActivationSpec id="shop/Misconfigured">
    <properties.spillway/>
  </jmsActivationSpec>
</server>
