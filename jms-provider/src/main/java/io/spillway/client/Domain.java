package io.spillway.client;

import jakarta.jms.IllegalStateException;

/** The API through which a connection or session was made, which decides what it may do. */
public enum Domain {
  UNIFIED,
  QUEUES,
  TOPICS;

  void requireQueues(String method) throws IllegalStateException {
    if (this == TOPICS) {
      throw new IllegalStateException(
          method + " is not for a TopicSession or TopicConnection. Use a Session or Connection.");
    }
  }

  void requireTopics(String method) throws IllegalStateException {
    if (this == QUEUES) {
      throw new IllegalStateException(
          method + " is not for a QueueSession or QueueConnection. Use a Session or Connection.");
    }
  }
}
