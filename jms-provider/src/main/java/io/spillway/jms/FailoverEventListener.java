package io.spillway.jms;

/** A {@link TransportListener} in the form that Artemis gives it. */
@FunctionalInterface
public interface FailoverEventListener {
  void failoverEvent(FailoverEventType eventType);
}
