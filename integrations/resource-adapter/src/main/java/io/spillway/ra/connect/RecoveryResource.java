package io.spillway.ra.connect;

import io.spillway.link.XaErrors;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Lets a transaction manager list and complete one user's prepared branches. A container never says
 * when it has finished with one of these, so each call has a connection of its own: nothing leaks,
 * and nothing goes stale when the broker restarts.
 */
public record RecoveryResource(ConnectionFactories factories, Login login) implements XAResource {
  private interface Call<T> {
    T on(XAResource broker) throws XAException;
  }

  private interface Step {
    void on(XAResource broker) throws XAException;
  }

  /** Drops any client id, which a bean's own connection has claimed. */
  public RecoveryResource {
    login = login.withClientId(null);
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return call(broker -> broker.recover(flags));
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    run(broker -> broker.commit(xid, onePhase));
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    run(broker -> broker.rollback(xid));
  }

  @Override
  public void forget(Xid xid) throws XAException {
    run(broker -> broker.forget(xid));
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) {
    return other instanceof RecoveryResource that && login.isSameUser(that.login);
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    throw onlyForRecovery();
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    throw onlyForRecovery();
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    throw onlyForRecovery();
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }

  private void run(Step step) throws XAException {
    call(
        broker -> {
          step.on(broker);
          return true;
        });
  }

  private <T> T call(Call<T> call) throws XAException {
    try (XAConnection connection = factories.connect(login)) {
      return call.on(connection.createXASession().getXAResource());
    } catch (JMSException e) {
      // XAER_RMFAIL says nothing about any branch, so the manager asks again in its next scan.
      String why = "The broker cannot be reached for recovery. " + e.getMessage();
      XAException failure = XaErrors.of(XAException.XAER_RMFAIL, why);
      failure.initCause(e);
      throw failure;
    }
  }

  private static XAException onlyForRecovery() {
    return XaErrors.of(
        XAException.XAER_PROTO, "This resource only recovers branches. It cannot work in one.");
  }
}
