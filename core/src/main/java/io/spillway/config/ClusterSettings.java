package io.spillway.config;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one node of a cluster runs with. {@link Setting} says what each means.
 *
 * @param self this node, as the member list has it
 * @param listen this node, with the address that it binds
 * @param clientUrl null if it is to be worked out from the main port
 * @param tls has both stores, or neither
 */
public record ClusterSettings(
    List<ClusterMember> members,
    ClusterMember self,
    ClusterMember listen,
    @Nullable Endpoint clientUrl,
    Duration electionTimeout,
    long logRetention,
    TlsSettings tls) {
  private static final String PREFIX = "cluster.";

  /**
   * Returns null if no {@code cluster.*} setting is given.
   *
   * @throws IllegalArgumentException for what cannot work or would not be safe
   */
  public static @Nullable ClusterSettings of(Settings given) {
    String anyKey = firstKeyIn(given);
    if (anyKey == null) {
      return null;
    }
    if (!(given.given(Setting.CLUSTER_MEMBERS) instanceof ClusterMember.Members members)) {
      throw new IllegalArgumentException(
          "Setting '%s' is for a node of a cluster. Add cluster.members, or remove it."
              .formatted(anyKey));
    }
    ClusterMember self = selfAmong(members.list(), given.textOf(Setting.CLUSTER_NODE));
    var settings =
        new ClusterSettings(
            members.list(),
            self,
            given.given(Setting.CLUSTER_LISTEN) instanceof Endpoint at
                ? new ClusterMember(self.name(), at.host(), at.port())
                : self,
            (Endpoint) given.given(Setting.CLUSTER_CLIENT_URL),
            (Duration) given.valueOf(Setting.CLUSTER_ELECTION_TIMEOUT),
            (long) given.valueOf(Setting.CLUSTER_LOG_RETENTION),
            TlsSettings.of(given, PREFIX));
    settings.checkTls(given);
    checkStoreIsKept(given);
    return settings;
  }

  /** Returns one of the {@code cluster.*} keys that are given, if any is. */
  static @Nullable String firstKeyIn(Settings given) {
    Settings ofCluster = given.only(scope -> scope == Setting.Scope.CLUSTER);
    return ofCluster.asMap().keySet().stream().findFirst().orElse(null);
  }

  private static ClusterMember selfAmong(List<ClusterMember> members, @Nullable String node) {
    for (ClusterMember member : members) {
      if (member.name().equals(node)) {
        return member;
      }
    }
    String names = members.stream().map(ClusterMember::name).collect(joining(", "));
    throw new IllegalArgumentException(
        node == null
            ? "Setting 'cluster.members' needs cluster.node, to say which member this is: one of %s."
                .formatted(names)
            : "Setting 'cluster.node' cannot be '%s': expected one of cluster.members, which has %s."
                .formatted(node, names));
  }

  private void checkTls(Settings given) {
    if (tls.keys() != null && tls.trust() != null) {
      return;
    }
    for (Setting part :
        List.of(
            Setting.CLUSTER_KEY_STORE,
            Setting.CLUSTER_KEY_STORE_PASSWORD,
            Setting.CLUSTER_TRUST_STORE,
            Setting.CLUSTER_TRUST_STORE_PASSWORD)) {
      if (given.given(part) != null) {
        throw new IllegalArgumentException(
            "Setting '%s' is for TLS between nodes, which needs both cluster.keyStore and cluster.trustStore."
                .formatted(part.key()));
      }
    }
    Stream.concat(members.stream(), Stream.of(listen)).forEach(this::checkIsSafeToReach);
  }

  /** Refuses a member beyond loopback, unless the nodes use TLS. */
  public void checkIsSafeToReach(ClusterMember member) {
    if (!usesTls() && !member.isLoopback()) {
      throw new IllegalArgumentException(
          "Anybody who can reach %s could read and change this cluster's messages. Beyond loopback, nodes need cluster.keyStore and cluster.trustStore."
              .formatted(member.address()));
    }
  }

  private static void checkStoreIsKept(Settings given) {
    if (Boolean.FALSE.equals(given.given(Setting.PERSISTENT))) {
      throw new IllegalArgumentException(
          "Setting 'persistent' cannot be false on a node of a cluster, whose job is to keep a copy on disk.");
    } else if (Boolean.TRUE.equals(given.given(Setting.DELETE_ALL_MESSAGES_ON_STARTUP))) {
      throw new IllegalArgumentException(
          "Setting 'deleteAllMessagesOnStartup' cannot be true on a node of a cluster, whose copy must match the others'. Purge the queues instead.");
    }
  }

  public boolean usesTls() {
    return tls.keys() != null;
  }
}
