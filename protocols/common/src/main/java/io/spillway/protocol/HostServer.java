package io.spillway.protocol;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ReloadReport;
import io.spillway.link.BrokerAbsence;

/** The server behind a listener, which is there even while its broker is not. */
public interface HostServer {
  /** Tells why the listener has no broker. It is called on event loops, and so must not block. */
  BrokerAbsence absence();

  /**
   * Checks a login, which may block, and returns the cluster's operations with that user's rights.
   *
   * @param clientAddress where the login came from, as HOST:PORT
   */
  ClusterAdmin clusterAs(Credentials login, String clientAddress);

  /** Checks a login likewise, and has the server read its settings again for that user. */
  default ReloadReport reloadAs(Credentials login, String clientAddress) {
    throw new AdminException(AdminException.Reason.CONFLICT, "This listener cannot be reloaded.");
  }
}
