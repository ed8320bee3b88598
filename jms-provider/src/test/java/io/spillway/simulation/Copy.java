package io.spillway.simulation;

import io.spillway.message.EncodedMessage;
import java.util.Comparator;

/** What the model knows of one message in one queue. A message's timestamp is its id. */
final class Copy {
  /** Copies that tie may come in either order. */
  static final Comparator<Copy> DELIVERY_ORDER =
      Comparator.<Copy>comparingInt(copy -> -copy.message.priority())
          .thenComparingLong(copy -> copy.sequence);

  final ModelQueue queue;
  final EncodedMessage message;
  final long sequence;

  Outcome addedBy;
  Outcome removedBy;

  /** The session's or branch's work that has received it. */
  Work holder;

  /** The attempts that it has used up, and how many of those no crash can undo. */
  int attempts;

  int durableAttempts;
  boolean wasDelivered;
  boolean metCrash;

  /** It must not come before the one time, and must be on offer from the other. */
  long notBefore;

  long dueBy;

  Copy(ModelQueue queue, EncodedMessage message, long sequence, Outcome addedBy) {
    this.queue = queue;
    this.message = message;
    this.sequence = sequence;
    this.addedBy = addedBy;
  }

  long id() {
    return message.timestamp();
  }

  boolean isWaiting() {
    return removedBy == null && holder == null;
  }

  /** Checks the body and the count of one delivery. */
  void check(Audit.Sighting sighting) {
    Model.require(
        sighting.body().equals(Audit.Sighting.bodyOf(message)), "%s has another body", this);
    int count = sighting.deliveryCount();
    Model.require(count > 1 || !wasDelivered, "%s came again without the redelivered flag", this);
    Model.require(
        count == attempts + 1 || (metCrash && count == attempts + 2),
        "%s has a delivery count of %s after %s attempts",
        this,
        count,
        attempts);
  }

  @Override
  public String toString() {
    return (message.persistent() ? "Message " : "Non-persistent message ")
        + id()
        + " in "
        + queue.name;
  }
}
