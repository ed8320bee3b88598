package io.spillway.link;

/** Is told the state of a connection's link. It may be called under a lock, and must not block. */
public interface LinkObserver {
  LinkObserver NONE = new LinkObserver() {};

  /** A link that can reconnect is up. */
  default void onConnected() {}

  /** A link that can reconnect is down, and is trying to. */
  default void onInterrupted() {}

  /** The link is down for good. */
  default void onFailed(BrokerException cause) {}
}
