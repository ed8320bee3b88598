package io.spillway.client;

import io.spillway.link.BrokerException;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records a connection's permanent failure, and reports it to the ExceptionListener once. */
final class LinkHealth {
  private static final Logger LOG = LoggerFactory.getLogger(LinkHealth.class);

  private volatile @Nullable BrokerException failure;
  private @Nullable ExceptionListener listener;
  private @Nullable ClassLoader listenerLoader;
  private boolean reported;

  boolean isBroken() {
    return failure != null;
  }

  void check() throws JMSException {
    BrokerException cause = failure;
    if (cause != null) {
      throw JmsErrors.from(cause);
    }
  }

  synchronized @Nullable ExceptionListener listener() {
    return listener;
  }

  /** Sets the listener, and reports any failure that has not been reported yet. */
  synchronized void setListener(@Nullable ExceptionListener listener) {
    this.listener = listener;
    listenerLoader = Thread.currentThread().getContextClassLoader();
    report();
  }

  synchronized void fail(BrokerException cause) {
    failure = cause;
    report();
  }

  /** Runs a step of closing, which must not fail even if the link is broken. */
  void closeQuietly(Runnable step) {
    try {
      step.run();
    } catch (BrokerException e) {
      if (!isBroken()) {
        LOG.warn("The broker failed while a JMS object was being closed.", e);
      }
    }
  }

  private void report() {
    ExceptionListener target = listener;
    BrokerException cause = failure;
    if (target == null || cause == null || reported) {
      return;
    }
    reported = true;
    // A new thread, because the broker's thread must not block, and listeners often call close().
    Thread thread = CallbackThreads.create("exception-listener", () -> tell(target, cause));
    thread.setContextClassLoader(listenerLoader);
    thread.start();
  }

  private static void tell(ExceptionListener target, BrokerException cause) {
    try {
      target.onException(JmsErrors.from(cause));
    } catch (RuntimeException e) {
      LOG.warn("An ExceptionListener threw.", e);
    }
  }
}
