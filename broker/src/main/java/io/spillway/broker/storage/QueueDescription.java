package io.spillway.broker.storage;

import io.spillway.admin.QueueInfo;

/** How an operator knows a queue or subscription. The parts are those of {@link QueueInfo}. */
public record QueueDescription(
    QueueInfo.Kind kind, String name, String subscription, String clientId, String selector) {
  public static QueueDescription of(QueueInfo.Kind kind, String name) {
    return new QueueDescription(kind, name, "", "", "");
  }

  /** Tells whether it stays until somebody deletes it. */
  public boolean isLasting() {
    return kind == QueueInfo.Kind.QUEUE || kind == QueueInfo.Kind.DURABLE_SUBSCRIPTION;
  }
}
