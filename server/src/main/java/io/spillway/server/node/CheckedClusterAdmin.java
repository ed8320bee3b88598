package io.spillway.server.node;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.audit.Audit.Result;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import java.util.function.Consumer;

/** The cluster's operations with one user's rights. Changes and refusals go to the audit log. */
record CheckedClusterAdmin(Duty duty, Rights rights, Audit audit, Actor actor)
    implements ClusterAdmin {
  @Override
  public ClusterInfo status() {
    require(Right.VIEW, "cluster-status", "");
    return duty.cluster().status();
  }

  @Override
  public void transfer(String node) {
    change("cluster-transfer", node, cluster -> cluster.transfer(node));
  }

  @Override
  public void add(String member) {
    change("cluster-add", member, cluster -> cluster.add(member));
  }

  @Override
  public void remove(String node) {
    change("cluster-remove", node, cluster -> cluster.remove(node));
  }

  private void change(String action, String target, Consumer<ClusterAdmin> change) {
    require(Right.MANAGE, action, target);
    // A node that removes itself may stop before it can say how that ended.
    audit.recordChange(actor, action, target, Result.STARTED, "");
    try {
      change.accept(duty.cluster());
    } catch (RuntimeException e) {
      audit.recordChange(actor, action, target, Result.FAILED, String.valueOf(e.getMessage()));
      throw e;
    }
    audit.recordChange(actor, action, target, Result.DONE, "");
  }

  /** Refuses a user who lacks a right to the broker as a whole. */
  void require(Right right, String action, String target) {
    if (!rights.allow(right, Rights.EVERYTHING)) {
      String user = actor.user();
      String why =
          "%s lacks the right %s for '>'."
              .formatted(
                  user == null ? "An anonymous client" : "User " + Printable.quote(user),
                  right.quoted());
      audit.record(actor, action, target, Result.REFUSED, why);
      throw new AdminException(AdminException.Reason.FORBIDDEN, why);
    }
  }
}
