package io.spillway.server.runtime;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.broker.Broker;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterMember;
import io.spillway.config.ClusterSettings;
import io.spillway.config.Endpoint;
import io.spillway.link.BrokerAbsence;
import io.spillway.link.BrokerException;
import io.spillway.platform.Platform;
import io.spillway.replication.ClusterException;
import io.spillway.replication.ClusterNode;
import io.spillway.replication.ClusterNode.Leader;
import io.spillway.replication.NodeStatus;
import io.spillway.server.node.Duty;
import io.spillway.server.node.Role;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The duty of a node of a cluster, which has a broker for as long as it leads. A single broker
 * never loads this class, and so loads nothing of replication.
 */
final class ClusterDuty implements Duty {
  /** A leader is heard twice in each election timeout, so a longer silence may be its end. */
  private static final double SUSPECT_SHARE = 0.6;

  private final String brokerName;
  private final Supplier<BrokerSettings> settings;
  private final ClusterSettings cluster;
  private final String self;
  private volatile @Nullable ClusterNode node;
  private volatile boolean closed; // Written under this.

  private ClusterDuty(
      String brokerName, Supplier<BrokerSettings> settings, ClusterSettings cluster) {
    this.brokerName = brokerName;
    this.settings = settings;
    this.cluster = cluster;
    this.self = cluster.self().name();
  }

  static Duty of(String brokerName, Supplier<BrokerSettings> settings, ClusterSettings cluster) {
    return new ClusterDuty(brokerName, settings, cluster);
  }

  @Override
  public synchronized void start(Host host, Consumer<String> announce) {
    Endpoint port = host.bind();
    try {
      node =
          ClusterNode.start(
              Platform.system(), settings, cluster, clientUrl(port), new Promotions(host));
    } catch (ClusterException e) {
      throw unavailable(e);
    }
    announce.accept("Node " + self + " is listening at " + port);
  }

  /** A port on all addresses is given the name by which the other nodes know this machine. */
  private String clientUrl(Endpoint port) {
    if (cluster.clientUrl() != null) {
      return cluster.clientUrl().toString();
    }
    boolean local = port.host().matches("127\\..*|[0:]+:1") && !cluster.self().isLoopback();
    boolean named = port.host().matches("[0.:]+") || (port.tls() && !local);
    return new Endpoint(named ? cluster.self().host() : port.host(), port.port(), port.tls())
        .toString();
  }

  private static BrokerException unavailable(ClusterException cause) {
    return new BrokerException(
        BrokerException.Reason.UNAVAILABLE, String.valueOf(cause.getMessage()), cause);
  }

  private final class Promotions implements ClusterNode.Observer {
    private final Host host;

    Promotions(Host host) {
      this.host = host;
    }

    @Override
    public void promoted(Broker broker) {
      broker.publishAs(brokerName, Platform.system().scheduler());
      host.attach(broker);
    }

    @Override
    public void demoted() {
      host.detach();
    }

    @Override
    public void stopped(ClusterException why) {
      host.halt(unavailable(why));
    }
  }

  @Override
  public Role role() {
    ClusterNode running = node;
    if (running == null) {
      return Role.RECOVERING;
    }
    return switch (running.localStatus().role()) {
      case LEADER -> Role.LEADER;
      case FOLLOWER -> roleOfFollower(running);
      case CANDIDATE -> Role.CANDIDATE;
      case JOINING -> Role.JOINING;
      case UNREACHABLE, STOPPED -> Role.STOPPING;
    };
  }

  private static Role roleOfFollower(ClusterNode follower) {
    if (follower.leader().isEmpty()) {
      return Role.CANDIDATE;
    }
    return follower.hasCaughtUp() ? Role.FOLLOWER : Role.CATCHING_UP;
  }

  @Override
  public BrokerAbsence absence() {
    ClusterNode running = node;
    if (running == null) {
      return BrokerAbsence.of("Node " + self + " is starting.", Duration.ZERO);
    }
    Duration timeout = cluster.electionTimeout();
    Leader leader = running.leader().orElse(null);
    if (leader != null
        && !leader.name().equals(self)
        && leader.silentMillis() < timeout.toMillis() * SUSPECT_SHARE) {
      String where = leader.clientUrl().isEmpty() ? "" : ", at " + leader.clientUrl();
      String behind = running.hasCaughtUp() ? "" : ", and is catching up";
      return new BrokerAbsence(
          "Node %s is a follower%s. The leader is %s%s."
              .formatted(self, behind, leader.name(), where),
          Duration.ZERO,
          leader.clientUrl(),
          running.storeId().orElse(""));
    }
    NodeStatus status = running.localStatus();
    if (closed || status.role() == NodeStatus.Role.STOPPED) {
      return BrokerAbsence.of("Node " + self + " is stopping.", timeout);
    } else if (leader != null && leader.name().equals(self)) {
      return BrokerAbsence.of("Node " + self + " is taking over as the leader.", timeout);
    }
    String why =
        status.detail().isEmpty()
            ? "An election is under way, or it cannot reach a majority."
            : status.detail();
    return BrokerAbsence.of("Node " + self + " knows of no leader. " + why, timeout);
  }

  @Override
  public boolean isClustered() {
    return true;
  }

  @Override
  public boolean hasMembers(List<ClusterMember> members) {
    ClusterNode running = node;
    return running != null && running.hasMembers(members);
  }

  @Override
  public ClusterAdmin cluster() {
    ClusterNode running = node;
    // What a node knows once it has halted, as after its removal, is out of date.
    if (running == null || role() == Role.STOPPING) {
      throw new AdminException(
          AdminException.Reason.UNAVAILABLE, "Node " + self + " is starting or stopping.");
    }
    return new LocalCluster(running, cluster);
  }

  /** The node hands its leadership over as it closes. */
  @Override
  public void handOver() {
    close();
  }

  @Override
  public synchronized void close() {
    ClusterNode running = closed ? null : node;
    closed = true;
    if (running != null) {
      running.close();
    }
  }
}
