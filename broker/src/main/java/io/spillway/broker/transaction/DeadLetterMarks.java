package io.spillway.broker.transaction;

/** The properties that say where a dead letter or an expired message failed, and why. */
public final class DeadLetterMarks {
  public static final String DESTINATION = "JMS_Spillway_OriginalDestination";
  public static final String EXPIRATION = "JMS_Spillway_OriginalExpiration";
  public static final String REASON = "JMS_Spillway_DeadLetterReason";
  public static final String QUEUE = "JMS_Spillway_OriginalQueue";
  public static final String SUBSCRIPTION = "JMS_Spillway_OriginalSubscription";
  public static final String CLIENT_ID = "JMS_Spillway_OriginalClientId";

  private DeadLetterMarks() {}
}
