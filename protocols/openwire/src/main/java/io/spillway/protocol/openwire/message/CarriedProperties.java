package io.spillway.protocol.openwire.message;

/** The stored properties that carry what one side has a field for, and the other has not. */
final class CarriedProperties {
  static final String GROUP_ID = "JMSXGroupID";
  static final String GROUP_SEQUENCE = "JMSXGroupSeq";
  static final String USER_ID = "JMSXUserID";

  static final String BLOB_URL = "JMS_Spillway_BlobUrl";
  static final String BLOB_MIME_TYPE = "JMS_Spillway_BlobMimeType";

  /** Classic's {@code originalDestination}, with its scheme, if a sender has set it. */
  static final String ORIGINAL_DESTINATION = "JMS_Spillway_ClassicOriginalDestination";

  private CarriedProperties() {}
}
