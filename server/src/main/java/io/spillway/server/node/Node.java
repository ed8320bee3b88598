package io.spillway.server.node;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ReloadReport;
import io.spillway.broker.Accounts;
import io.spillway.broker.Broker;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.link.BrokerAbsence;
import io.spillway.link.Identity;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.HostServer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A server as its ports see it, with or without a broker. Safe for several threads. */
public final class Node implements HostServer {
  private final Duty duty;
  private volatile BrokerSettings settings;
  private volatile @Nullable Broker broker;
  private volatile boolean stopping;
  private volatile @Nullable Function<Actor, ReloadReport> reloader;

  /** Checks logins while there is no broker. Guarded by this. */
  private @Nullable Accounts accounts;

  /** Makes a node whose duty is given a way to read the settings that are in force. */
  public Node(BrokerSettings settings, Function<Supplier<BrokerSettings>, Duty> duty) {
    this.settings = settings;
    this.duty = duty.apply(this::settings);
  }

  public Duty duty() {
    return duty;
  }

  public @Nullable Broker broker() {
    return broker;
  }

  public void setBroker(@Nullable Broker current) {
    broker = current;
  }

  /** Returns the broker's settings, or those that the next broker will have. */
  public BrokerSettings settings() {
    Broker current = broker;
    return current != null ? current.settings() : settings;
  }

  /** Sets what the next broker, and logins until then, will use. */
  public synchronized void configure(BrokerSettings next) {
    settings = next;
    accounts = null;
  }

  public Accounts accounts() {
    Broker current = broker;
    return current != null ? current.accounts() : ownAccounts();
  }

  private synchronized Accounts ownAccounts() {
    if (accounts == null) {
      accounts = new Accounts(settings);
    }
    return accounts;
  }

  /** Returns the broker, or throws an {@link AdminException} that says where to find one. */
  public Broker requireBroker() {
    Broker current = broker;
    if (current == null) {
      throw new AdminException(AdminException.Reason.UNAVAILABLE, absence().reason());
    }
    return current;
  }

  /** Returns the broker's admin interface with a user's rights, or with null nobody's. */
  public BrokerAdmin adminAs(@Nullable Identity user, String clientAddress) {
    return requireBroker().adminAs(user, clientAddress);
  }

  /** Returns the cluster's operations with a user's rights, or with null nobody's. */
  public ClusterAdmin clusterAs(@Nullable Identity user, String clientAddress) {
    return checked(user, clientAddress);
  }

  /** Refuses a user who may not read the figures of the whole server. */
  public void requireToView(@Nullable Identity user, String clientAddress, String action) {
    checked(user, clientAddress).require(Rights.Right.VIEW, action, "");
  }

  private CheckedClusterAdmin checked(@Nullable Identity user, String clientAddress) {
    Accounts known = accounts();
    return new CheckedClusterAdmin(
        duty,
        known.rightsOf(user).get(),
        known.audit(),
        new Actor(user == null ? null : user.name(), clientAddress));
  }

  @Override
  public ClusterAdmin clusterAs(Credentials login, String clientAddress) {
    return clusterAs(userOf(login, clientAddress), clientAddress);
  }

  private @Nullable Identity userOf(Credentials login, String clientAddress) {
    return login.name() == null && login.certifiedName() != null
        ? Identity.named(login.certifiedName())
        : accounts().authenticate(login.name(), login.password(), clientAddress);
  }

  /** Sets what a reload does. It is called once, before any port is open. */
  public void onReload(Function<Actor, ReloadReport> action) {
    reloader = action;
  }

  /** Reloads the settings, for a user who manages the whole broker. */
  public ReloadReport reloadAs(@Nullable Identity user, String clientAddress) {
    var actor = new Actor(user == null ? null : user.name(), clientAddress);
    Accounts known = accounts();
    if (!known.rightsOf(user).get().allow(Rights.Right.MANAGE, Rights.EVERYTHING)) {
      String who = user == null ? "An anonymous client" : "User " + Printable.quote(user.name());
      String why = who + " lacks the right 'manage' for '>'.";
      known.audit().record(actor, "reload", "", Audit.Result.REFUSED, why);
      throw new AdminException(AdminException.Reason.FORBIDDEN, why);
    }
    return requireNonNull(reloader).apply(actor);
  }

  @Override
  public ReloadReport reloadAs(Credentials login, String clientAddress) {
    return reloadAs(userOf(login, clientAddress), clientAddress);
  }

  public Role role() {
    return stopping ? Role.STOPPING : duty.role();
  }

  public void beginToStop() {
    stopping = true;
  }

  @Override
  public BrokerAbsence absence() {
    return duty.absence();
  }
}
