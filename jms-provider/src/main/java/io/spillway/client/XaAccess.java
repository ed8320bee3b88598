package io.spillway.client;

import io.spillway.config.ClientSettings;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.XaErrors;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import javax.transaction.xa.XAException;
import org.slf4j.LoggerFactory;

/**
 * Gives a transaction manager access to a connection's broker. Applications often close their
 * connection before the transaction ends, and each call then opens a link of its own. Safe for
 * several threads.
 */
record XaAccess(
    BrokerLink link,
    BooleanSupplier connectionClosed,
    Connector connector,
    ClientSettings settings) {
  /** Something to ask of the broker. */
  interface Call<T> {
    T on(BrokerLink link) throws XAException;
  }

  boolean hasUserOf(XaAccess other) {
    return Objects.equals(settings.user(), other.settings.user());
  }

  <T> T call(Call<T> call) throws XAException {
    try {
      if (!connectionClosed.getAsBoolean()) {
        return call.on(link);
      }
      BrokerLink temporary = connector.reconnect(settings.user(), settings.password());
      try {
        return call.on(temporary);
      } finally {
        closeQuietly(temporary::close);
      }
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  /** A failure to close must not hide the outcome of the call that came before it. */
  static void closeQuietly(Runnable close) {
    try {
      close.run();
    } catch (BrokerException e) {
      LoggerFactory.getLogger(XaAccess.class).debug("Closing failed after an XA call.", e);
    }
  }

  /** XAER_RMFAIL says nothing about the branch, so the transaction manager will try again. */
  static XAException unavailable(BrokerException cause) {
    return XaErrors.of(XAException.XAER_RMFAIL, cause);
  }
}
