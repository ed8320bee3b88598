package io.spillway.protocol.amqp.message;

/** The stored properties that carry fields which AMQP has, and JMS has not. */
final class CarriedProperties {
  static final String GROUP_ID = "JMSXGroupID";
  static final String GROUP_SEQUENCE = "JMSXGroupSeq";
  static final String USER_ID = "JMSXUserID";

  // ActiveMQ's brokers use these names too.
  static final String CONTENT_TYPE = "JMS_AMQP_ContentType";
  static final String CONTENT_ENCODING = "JMS_AMQP_ContentEncoding";
  static final String REPLY_TO_GROUP_ID = "JMS_AMQP_ReplyToGroupID";

  /** True if a body that JMS has no type for is given as its AMQP encoding. */
  static final String ENCODED_BODY = "JMS_AMQP_EncodedBody";

  static final String OCTET_STREAM = "application/octet-stream";
  static final String SERIALIZED_OBJECT = "application/x-java-serialized-object";

  private CarriedProperties() {}
}
