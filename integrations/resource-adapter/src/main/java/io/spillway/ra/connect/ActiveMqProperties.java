package io.spillway.ra.connect;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The properties of ActiveMQ Classic's and Artemis's adapters that can change a result. A container
 * silently drops a property that has no setter, so each has one, even if it is then refused. {@link
 * ActiveMqRules} says which are honoured.
 */
public abstract class ActiveMqProperties implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TreeMap<String, String> values = new TreeMap<>();

  protected ActiveMqProperties() {}

  protected final @Nullable String given(String name) {
    return values.get(name);
  }

  /** A container may set a property that was left out, which must not undo its other name. */
  protected final void store(String name, @Nullable String value) {
    String text = PropertyText.text(value);
    if (text != null) {
      values.put(name, name.endsWith("Password") && value != null ? value : text);
    }
  }

  final Map<String, String> activeMqProperties() {
    return Collections.unmodifiableMap(values);
  }

  public @Nullable String getMaximumRedeliveries() {
    return given("maximumRedeliveries");
  }

  public void setMaximumRedeliveries(@Nullable String value) {
    store("maximumRedeliveries", value);
  }

  public @Nullable String getInitialRedeliveryDelay() {
    return given("initialRedeliveryDelay");
  }

  public void setInitialRedeliveryDelay(@Nullable String value) {
    store("initialRedeliveryDelay", value);
  }

  public @Nullable String getMaximumRedeliveryDelay() {
    return given("maximumRedeliveryDelay");
  }

  public void setMaximumRedeliveryDelay(@Nullable String value) {
    store("maximumRedeliveryDelay", value);
  }

  public @Nullable String getRedeliveryBackOffMultiplier() {
    return given("backOffMultiplier");
  }

  public void setRedeliveryBackOffMultiplier(@Nullable String value) {
    store("backOffMultiplier", value);
  }

  public @Nullable String getRedeliveryUseExponentialBackOff() {
    return given("useExponentialBackOff");
  }

  public void setRedeliveryUseExponentialBackOff(@Nullable String value) {
    store("useExponentialBackOff", value);
  }

  public @Nullable String getTrustStore() {
    return given("trustStore");
  }

  public void setTrustStore(@Nullable String value) {
    store("trustStore", value);
  }

  public @Nullable String getTrustStorePassword() {
    return given("trustStorePassword");
  }

  public void setTrustStorePassword(@Nullable String value) {
    store("trustStorePassword", value);
  }

  public @Nullable String getKeyStore() {
    return given("keyStore");
  }

  public void setKeyStore(@Nullable String value) {
    store("keyStore", value);
  }

  public @Nullable String getKeyStorePassword() {
    return given("keyStorePassword");
  }

  public void setKeyStorePassword(@Nullable String value) {
    store("keyStorePassword", value);
  }

  public @Nullable String getBlockOnAcknowledge() {
    return given("blockOnAcknowledge");
  }

  public void setBlockOnAcknowledge(@Nullable String value) {
    store("blockOnAcknowledge", value);
  }

  public @Nullable String getBlockOnNonDurableSend() {
    return given("blockOnNonDurableSend");
  }

  public void setBlockOnNonDurableSend(@Nullable String value) {
    store("blockOnNonDurableSend", value);
  }

  public @Nullable String getDeserializationAllowList() {
    return given("deserializationAllowList");
  }

  public void setDeserializationAllowList(@Nullable String value) {
    store("deserializationAllowList", value);
  }

  public @Nullable String getDeserializationWhiteList() {
    return given("deserializationWhiteList");
  }

  public void setDeserializationWhiteList(@Nullable String value) {
    store("deserializationWhiteList", value);
  }

  public @Nullable String getDeserializationDenyList() {
    return given("deserializationDenyList");
  }

  public void setDeserializationDenyList(@Nullable String value) {
    store("deserializationDenyList", value);
  }

  public @Nullable String getDeserializationBlackList() {
    return given("deserializationBlackList");
  }

  public void setDeserializationBlackList(@Nullable String value) {
    store("deserializationBlackList", value);
  }

  public @Nullable String getAutoGroup() {
    return given("autoGroup");
  }

  public void setAutoGroup(@Nullable String value) {
    store("autoGroup", value);
  }

  public @Nullable String getGroupID() {
    return given("groupID");
  }

  public void setGroupID(@Nullable String value) {
    store("groupID", value);
  }

  public @Nullable String getPreAcknowledge() {
    return given("preAcknowledge");
  }

  public void setPreAcknowledge(@Nullable String value) {
    store("preAcknowledge", value);
  }

  public @Nullable String getEnable1xPrefixes() {
    return given("enable1xPrefixes");
  }

  public void setEnable1xPrefixes(@Nullable String value) {
    store("enable1xPrefixes", value);
  }

  public @Nullable String getConnectorClassName() {
    return given("connectorClassName");
  }

  public void setConnectorClassName(@Nullable String value) {
    store("connectorClassName", value);
  }

  public @Nullable String getConnectionParameters() {
    return given("connectionParameters");
  }

  public void setConnectionParameters(@Nullable String value) {
    store("connectionParameters", value);
  }

  public @Nullable String getDiscoveryAddress() {
    return given("discoveryAddress");
  }

  public void setDiscoveryAddress(@Nullable String value) {
    store("discoveryAddress", value);
  }

  public @Nullable String getJgroupsFile() {
    return given("jgroupsFile");
  }

  public void setJgroupsFile(@Nullable String value) {
    store("jgroupsFile", value);
  }

  public @Nullable String getBrokerXmlConfig() {
    return given("brokerXmlConfig");
  }

  public void setBrokerXmlConfig(@Nullable String value) {
    store("brokerXmlConfig", value);
  }

  public @Nullable String getUseSessionArgs() {
    return given("useSessionArgs");
  }

  public void setUseSessionArgs(@Nullable String value) {
    store("useSessionArgs", value);
  }

  public @Nullable String getAllowLocalTransactions() {
    return given("allowLocalTransactions");
  }

  public void setAllowLocalTransactions(@Nullable String value) {
    store("allowLocalTransactions", value);
  }

  public @Nullable String getUseInboundSession() {
    return given("useInboundSession");
  }

  public void setUseInboundSession(@Nullable String value) {
    store("useInboundSession", value);
  }

  public @Nullable String getUseLocalTx() {
    return given("useLocalTx");
  }

  public void setUseLocalTx(@Nullable String value) {
    store("useLocalTx", value);
  }
}
