package io.spillway.server.node;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.link.Identity;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The cluster's operations with one user's rights. */
record CheckedClusterAdmin(
    ClusterAdmin cluster, BrokerSettings settings, @Nullable Identity user, String clientAddress)
    implements ClusterAdmin {
  @Override
  public ClusterInfo status() {
    require(Rights.Right.MANAGE);
    return cluster.status();
  }

  @Override
  public void transfer(String node) {
    require(Rights.Right.MANAGE);
    cluster.transfer(node);
  }

  @Override
  public void add(String member) {
    require(Rights.Right.MANAGE);
    cluster.add(member);
  }

  @Override
  public void remove(String node) {
    require(Rights.Right.MANAGE);
    cluster.remove(node);
  }

  private void require(Rights.Right right) {
    Rights rights =
        user == null
            ? settings.rightsOf(null, Set.of())
            : settings.rightsOf(user.name(), user.groups());
    if (!rights.allow(right, Rights.EVERYTHING)) {
      String who = user == null ? "An anonymous client" : "User " + Printable.quote(user.name());
      throw new AdminException(
          AdminException.Reason.FORBIDDEN, who + " lacks the right '" + right + "' for '>'.");
    }
  }
}
