package io.spillway.jms;

import org.jspecify.annotations.Nullable;

/**
 * The commonest setters of ActiveMQ Classic's and Artemis's factories, so that code and bean
 * definitions that call them need no change. Each does what the option of its name does in a URL.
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
}
