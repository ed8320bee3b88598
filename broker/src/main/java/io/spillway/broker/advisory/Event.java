package io.spillway.broker.advisory;

import io.spillway.message.Address;
import java.util.List;
import java.util.Map;

/** What {@link Advisories} hands to the {@link Publisher}, in the order in which it happened. */
sealed interface Event {
  /** A subject has come or gone. */
  record Change(Subject subject, boolean added) implements Event {}

  /** All the subjects that there are, which replace what the publisher knows. */
  record Census(List<Subject> subjects) implements Event {}

  /** A subscription has begun, and is due a replay. */
  record Subscribed(Subscriber subscriber) implements Event {}

  /**
   * A message has expired, or else become a dead letter.
   *
   * @param facts the advisory's properties that describe the message
   */
  record Failure(Address source, boolean expired, Map<String, Object> facts) implements Event {}
}
