package io.spillway.client;

import jakarta.jms.ConnectionMetaData;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What a connection says of the provider. */
final class ProviderMetaData implements ConnectionMetaData {
  /** Whether this is spillway-jms-javax, which is generated from the same source. */
  private static final boolean JAVAX = ConnectionMetaData.class.getName().startsWith("javax.");

  private static final List<String> JMSX_PROPERTIES =
      List.of("JMSXDeliveryCount", "JMSXGroupID", "JMSXGroupSeq");

  @Override
  public String getJMSVersion() {
    return getJMSMajorVersion() + "." + getJMSMinorVersion();
  }

  @Override
  public int getJMSMajorVersion() {
    return JAVAX ? 2 : 3;
  }

  @Override
  public int getJMSMinorVersion() {
    return JAVAX ? 0 : 1;
  }

  @Override
  public String getJMSProviderName() {
    return "Spillway";
  }

  @Override
  public String getProviderVersion() {
    return getProviderMajorVersion() + "." + getProviderMinorVersion();
  }

  @Override
  public int getProviderMajorVersion() {
    return 1;
  }

  @Override
  public int getProviderMinorVersion() {
    return 0;
  }

  @Override
  public Enumeration<String> getJMSXPropertyNames() {
    return Collections.enumeration(JMSX_PROPERTIES);
  }
}
