package io.spillway.protocol.openwire;

import io.spillway.link.HostSession;
import io.spillway.link.SessionLink;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.foreign.FullDestination;
import java.util.HashMap;
import java.util.Map;

/** A client's sessions, by their numbers. Owned by the client's executor. */
final class Sessions {
  /** The session of a connection's own consumers, which the client never announces. */
  static final long CONNECTIONS_OWN = -1;

  private final Login login;
  private final Map<Long, Session> byNumber = new HashMap<>();

  /** One session. Its transactions are apart from it, so here it only sends and consumes. */
  static final class Session {
    final HostSession host;
    final FullDestination full = new FullDestination();

    private Session(HostSession host) {
      this.host = host;
    }
  }

  Sessions(Login login) {
    this.login = login;
  }

  Session open(long number) {
    return byNumber.computeIfAbsent(
        number,
        absent ->
            new Session(
                login
                    .state()
                    .openCounted(
                        StateAccount.SESSION_BYTES,
                        () -> login.link().openSession(SessionLink.Mode.DIRECT))));
  }

  /** A failover client may resend the messages of a session that it has since closed. */
  Session get(long number) {
    Session session = byNumber.get(number);
    return session != null ? session : open(CONNECTIONS_OWN);
  }

  void close(long number) {
    Session session = number == CONNECTIONS_OWN ? null : byNumber.remove(number);
    if (session != null) {
      login.state().releaseCounted(StateAccount.SESSION_BYTES);
      session.host.close();
    }
  }

  void abortWaits() {
    byNumber.values().forEach(session -> session.host.abortWaits());
  }

  void releaseAccounts() {
    byNumber.values().forEach(session -> login.state().releaseCounted(StateAccount.SESSION_BYTES));
    byNumber.clear();
  }
}
