package io.spillway.jms;

import org.jspecify.annotations.Nullable;

/**
 * The setters of ActiveMQ Classic's and Artemis's factories, so that code and bean definitions that
 * call them need no change. Each does what the option of its name does in a URL.
 */
abstract class ActiveMqSetters {
  ActiveMqSetters() {}

  abstract void set(String key, @Nullable String value);

  public void setSendTimeout(int millis) {
    set("jms.sendTimeout", String.valueOf(millis));
  }

  public void setUseAsyncSend(boolean value) {
    set("useAsyncSend", String.valueOf(value));
  }

  public void setAlwaysSyncSend(boolean value) {
    set("alwaysSyncSend", String.valueOf(value));
  }

  public void setWatchTopicAdvisories(boolean value) {
    set("watchTopicAdvisories", String.valueOf(value));
  }

  public void setOptimizeAcknowledge(boolean value) {
    set("optimizeAcknowledge", String.valueOf(value));
  }

  public void setUseCompression(boolean value) {
    set("useCompression", String.valueOf(value));
  }

  public void setDispatchAsync(boolean value) {
    set("dispatchAsync", String.valueOf(value));
  }

  public void setAlwaysSessionAsync(boolean value) {
    set("alwaysSessionAsync", String.valueOf(value));
  }

  public void setCopyMessageOnSend(boolean value) {
    set("copyMessageOnSend", String.valueOf(value));
  }

  public void setMessagePrioritySupported(boolean value) {
    set("messagePrioritySupported", String.valueOf(value));
  }

  public void setNonBlockingRedelivery(boolean value) {
    set("nonBlockingRedelivery", String.valueOf(value));
  }

  public void setExclusiveConsumer(boolean value) {
    set("exclusiveConsumer", String.valueOf(value));
  }

  public void setSendAcksAsync(boolean value) {
    set("sendAcksAsync", String.valueOf(value));
  }

  public void setBlockOnAcknowledge(boolean value) {
    set("blockOnAcknowledge", String.valueOf(value));
  }

  public void setBlockOnDurableSend(boolean value) {
    set("blockOnDurableSend", String.valueOf(value));
  }

  public void setBlockOnNonDurableSend(boolean value) {
    set("blockOnNonDurableSend", String.valueOf(value));
  }

  public void setCloseTimeout(int value) {
    set("closeTimeout", String.valueOf(value));
  }

  public void setConnectResponseTimeout(int value) {
    set("connectResponseTimeout", String.valueOf(value));
  }

  public void setProducerWindowSize(int value) {
    set("producerWindowSize", String.valueOf(value));
  }

  public void setConsumerWindowSize(int value) {
    set("consumerWindowSize", String.valueOf(value));
  }

  public void setConfirmationWindowSize(int value) {
    set("confirmationWindowSize", String.valueOf(value));
  }

  public void setMinLargeMessageSize(int value) {
    set("minLargeMessageSize", String.valueOf(value));
  }

  public void setReconnectAttempts(int value) {
    set("reconnectAttempts", String.valueOf(value));
  }

  public void setInitialConnectAttempts(int value) {
    set("initialConnectAttempts", String.valueOf(value));
  }

  public void setRetryInterval(long value) {
    set("retryInterval", String.valueOf(value));
  }

  public void setMaxRetryInterval(long value) {
    set("maxRetryInterval", String.valueOf(value));
  }

  public void setCallTimeout(long value) {
    set("callTimeout", String.valueOf(value));
  }

  public void setCallFailoverTimeout(long value) {
    set("callFailoverTimeout", String.valueOf(value));
  }

  public void setConnectionTTL(long value) {
    set("connectionTTL", String.valueOf(value));
  }

  public void setClientFailureCheckPeriod(long value) {
    set("clientFailureCheckPeriod", String.valueOf(value));
  }

  public void setRetryIntervalMultiplier(double value) {
    set("retryIntervalMultiplier", String.valueOf(value));
  }

  public void setDeserializationAllowList(@Nullable String value) {
    set("deserializationAllowList", value);
  }

  public void setDeserializationDenyList(@Nullable String value) {
    set("deserializationDenyList", value);
  }

  public void setKeyStore(@Nullable String value) {
    set("keyStore", value);
  }

  public void setKeyStorePassword(@Nullable String value) {
    set("keyStorePassword", value);
  }

  public void setTrustStore(@Nullable String value) {
    set("trustStore", value);
  }

  public void setTrustStorePassword(@Nullable String value) {
    set("trustStorePassword", value);
  }

  public void setDisableTimeStampsByDefault(boolean value) {
    set("disableTimeStampsByDefault", String.valueOf(value));
  }

  public void setOptimizedMessageDispatch(boolean value) {
    set("optimizedMessageDispatch", String.valueOf(value));
  }

  public void setUseRetroactiveConsumer(boolean value) {
    set("useRetroactiveConsumer", String.valueOf(value));
  }

  public void setObjectMessageSerializationDefered(boolean value) {
    set("objectMessageSerializationDefered", String.valueOf(value));
  }

  public void setNestedMapAndListEnabled(boolean value) {
    set("nestedMapAndListEnabled", String.valueOf(value));
  }

  public void setStrictCompliance(boolean value) {
    set("strictCompliance", String.valueOf(value));
  }

  public void setStatsEnabled(boolean value) {
    set("statsEnabled", String.valueOf(value));
  }

  public void setUseDedicatedTaskRunner(boolean value) {
    set("useDedicatedTaskRunner", String.valueOf(value));
  }

  public void setUseVirtualThreadTaskRunner(boolean value) {
    set("useVirtualThreadTaskRunner", String.valueOf(value));
  }

  public void setCheckForDuplicates(boolean value) {
    set("checkForDuplicates", String.valueOf(value));
  }

  public void setTransactedIndividualAck(boolean value) {
    set("transactedIndividualAck", String.valueOf(value));
  }

  public void setRmIdFromConnectionId(boolean value) {
    set("rmIdFromConnectionId", String.valueOf(value));
  }

  public void setConsumerExpiryCheckEnabled(boolean value) {
    set("consumerExpiryCheckEnabled", String.valueOf(value));
  }

  public void setEnableSharedClientID(boolean value) {
    set("enableSharedClientID", String.valueOf(value));
  }

  public void setCacheDestinations(boolean value) {
    set("cacheDestinations", String.valueOf(value));
  }

  public void setEnable1xPrefixes(boolean value) {
    set("enable1xPrefixes", String.valueOf(value));
  }

  public void setUseTopologyForLoadBalancing(boolean value) {
    set("useTopologyForLoadBalancing", String.valueOf(value));
  }

  public void setCacheLargeMessagesClient(boolean value) {
    set("cacheLargeMessagesClient", String.valueOf(value));
  }

  public void setAutoGroup(boolean value) {
    set("autoGroup", String.valueOf(value));
  }

  public void setPreAcknowledge(boolean value) {
    set("preAcknowledge", String.valueOf(value));
  }

  public void setFailoverOnInitialConnection(boolean value) {
    set("failoverOnInitialConnection", String.valueOf(value));
  }

  public void setUseGlobalPools(boolean value) {
    set("useGlobalPools", String.valueOf(value));
  }

  public void setIgnoreJTA(boolean value) {
    set("ignoreJTA", String.valueOf(value));
  }

  public void setCompressLargeMessage(boolean value) {
    set("compressLargeMessage", String.valueOf(value));
  }

  public void setRequestTimeout(int value) {
    set("requestTimeout", String.valueOf(value));
  }

  public void setAuditDepth(int value) {
    set("auditDepth", String.valueOf(value));
  }

  public void setAuditMaximumProducerNumber(int value) {
    set("auditMaximumProducerNumber", String.valueOf(value));
  }

  public void setMaxThreadPoolSize(int value) {
    set("maxThreadPoolSize", String.valueOf(value));
  }

  public void setXaAckMode(int value) {
    set("xaAckMode", String.valueOf(value));
  }

  public void setDupsOKBatchSize(int value) {
    set("dupsOKBatchSize", String.valueOf(value));
  }

  public void setTransactionBatchSize(int value) {
    set("transactionBatchSize", String.valueOf(value));
  }

  public void setConsumerMaxRate(int value) {
    set("consumerMaxRate", String.valueOf(value));
  }

  public void setProducerMaxRate(int value) {
    set("producerMaxRate", String.valueOf(value));
  }

  public void setScheduledThreadPoolMaxSize(int value) {
    set("scheduledThreadPoolMaxSize", String.valueOf(value));
  }

  public void setThreadPoolMaxSize(int value) {
    set("threadPoolMaxSize", String.valueOf(value));
  }

  public void setInitialMessagePacketSize(int value) {
    set("initialMessagePacketSize", String.valueOf(value));
  }

  public void setCompressionLevel(int value) {
    set("compressionLevel", String.valueOf(value));
  }

  public void setOptimizeAcknowledgeTimeOut(long value) {
    set("optimizeAcknowledgeTimeOut", String.valueOf(value));
  }

  public void setWarnAboutUnstartedConnectionTimeout(long value) {
    set("warnAboutUnstartedConnectionTimeout", String.valueOf(value));
  }

  public void setConsumerFailoverRedeliveryWaitPeriod(long value) {
    set("consumerFailoverRedeliveryWaitPeriod", String.valueOf(value));
  }

  public void setOptimizedAckScheduledAckInterval(long value) {
    set("optimizedAckScheduledAckInterval", String.valueOf(value));
  }

  public void setMaxInflatedDataSizeRatio(double value) {
    set("maxInflatedDataSizeRatio", String.valueOf(value));
  }

  public void setClientIDPrefix(@Nullable String value) {
    set("clientIDPrefix", value);
  }

  public void setConnectionIDPrefix(@Nullable String value) {
    set("connectionIDPrefix", value);
  }

  public void setKeyStoreType(@Nullable String value) {
    set("keyStoreType", value);
  }

  public void setTrustStoreType(@Nullable String value) {
    set("trustStoreType", value);
  }

  public void setKeyStoreKeyPassword(@Nullable String value) {
    set("keyStoreKeyPassword", value);
  }

  public void setProtocolManagerFactoryStr(@Nullable String value) {
    set("protocolManagerFactoryStr", value);
  }

  public void setDeserializationWhiteList(@Nullable String value) {
    set("deserializationWhiteList", value);
  }

  public void setDeserializationBlackList(@Nullable String value) {
    set("deserializationBlackList", value);
  }

  public void setConnectionLoadBalancingPolicyClassName(@Nullable String value) {
    set("connectionLoadBalancingPolicyClassName", value);
  }

  public void setIncomingInterceptorList(@Nullable String value) {
    set("incomingInterceptorList", value);
  }

  public void setOutgoingInterceptorList(@Nullable String value) {
    set("outgoingInterceptorList", value);
  }

  public void setPasswordCodec(@Nullable String value) {
    set("passwordCodec", value);
  }

  public void setGroupID(@Nullable String value) {
    set("groupID", value);
  }
}
