package io.spillway.server.migrate;

import jakarta.jms.JMSException;

/** Something of either broker's that must be closed. */
interface Resource extends AutoCloseable {
  @Override
  void close() throws JMSException;
}
