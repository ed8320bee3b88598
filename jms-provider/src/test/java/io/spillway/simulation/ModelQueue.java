package io.spillway.simulation;

import java.util.LinkedHashMap;
import java.util.Map;

/** What the model knows of a queue or a durable subscription. */
final class ModelQueue {
  final String name;
  final Map<Long, Copy> copies = new LinkedHashMap<>();

  /** Set while a subscription is being created or deleted, when a crash may leave it or not. */
  boolean inDoubt;

  ModelQueue(String name) {
    this.name = name;
  }

  /** Returns the copy that a consumer must be given unless it is given an earlier one, or null. */
  Copy firstOnOffer(long now, boolean persistentOnly) {
    Copy first = null;
    for (Copy copy : copies.values()) {
      if (copy.isWaiting()
          && copy.addedBy.isCertain()
          && (copy.message.persistent() || !persistentOnly)
          && copy.dueBy <= now
          && (first == null || Copy.DELIVERY_ORDER.compare(copy, first) < 0)) {
        first = copy;
      }
    }
    return first;
  }
}
