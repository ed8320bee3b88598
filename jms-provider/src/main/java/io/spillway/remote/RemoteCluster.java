package io.spillway.remote;

import io.spillway.admin.AdminException;
import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.admin.ReloadReport;
import io.spillway.config.BrokerUrl;
import io.spillway.config.Endpoint;
import io.spillway.link.AdminErrors;
import io.spillway.link.BrokerException;
import io.spillway.wire.ClusterCall;
import io.spillway.wire.Frame;
import io.spillway.wire.ProtocolViolationException;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's operations, through any node of a URL. Each call has a connection of its own. A
 * change whose reply is lost is never repeated. Safe for several threads.
 */
public final class RemoteCluster implements ClusterAdmin {
  private final BrokerUrl url;
  private final SocketOpener sockets;
  private final @Nullable String user;
  private final @Nullable String password;

  /** Asking for the cluster throws if the node refused the user. */
  private record Answer(Endpoint from, Supplier<ClusterInfo> cluster) {}

  public RemoteCluster(BrokerUrl url, @Nullable String user, @Nullable String password) {
    if (url.isEmbedded()) {
      throw new IllegalArgumentException(
          "A cluster is reached by tcp://, ssl:// or failover:, and not by " + url.address() + ".");
    }
    this.url = url;
    this.sockets = new SocketOpener(url);
    this.user = user;
    this.password = password;
  }

  @Override
  public ClusterInfo status() {
    return bestAnswer().cluster().get();
  }

  @Override
  public void transfer(String node) {
    change(ClusterCall.TRANSFER, node);
  }

  @Override
  public void add(String member) {
    change(ClusterCall.ADD, member);
  }

  @Override
  public void remove(String node) {
    change(ClusterCall.REMOVE, node);
  }

  /** Has the one server of the URL read its settings again, whether or not it has a broker. */
  public ReloadReport reload() {
    if (url.endpoints().size() != 1) {
      throw new IllegalArgumentException(
          "Each server reads its own settings. Give the URL of one, and then of the next.");
    }
    return call(url.endpoints().get(0), ClusterCall.RELOAD, "", ReloadReport.class);
  }

  private void change(String name, String argument) {
    Endpoint node = url.endpoints().size() == 1 ? url.endpoints().get(0) : bestAnswer().from();
    call(node, name, argument, String.class);
  }

  /** A node that is cut off from the others knows the least, so one with a leader is preferred. */
  private Answer bestAnswer() {
    Answer leaderless = null;
    List<String> problems = new ArrayList<>();
    for (Endpoint node : url.endpoints()) {
      try {
        ClusterInfo cluster = call(node, ClusterCall.STATUS, "", ClusterInfo.class);
        var answer = new Answer(node, () -> cluster);
        if (!cluster.leader().isEmpty()) {
          return answer;
        }
        leaderless = leaderless != null ? leaderless : answer;
      } catch (AdminException e) {
        if (e.reason() == AdminException.Reason.FORBIDDEN) {
          // A change still goes to this node, so that it is refused and audited as what it is.
          return new Answer(
              node,
              () -> {
                throw e;
              });
        }
        if (e.reason() != AdminException.Reason.UNAVAILABLE) {
          throw e;
        }
        problems.add(e.getMessage());
      }
    }
    if (leaderless == null) {
      throw new AdminException(AdminException.Reason.UNAVAILABLE, String.join(" ", problems));
    }
    return leaderless;
  }

  private <T> T call(Endpoint node, String name, String argument, Class<T> type) {
    byte[] request = new ClusterCall(user, password, name, argument).toBytes();
    boolean mayHaveChanged = false;
    try {
      SocketOpener.Sockets both = sockets.open(node);
      try (Socket plain = both.plain()) {
        if (!name.equals(ClusterCall.STATUS)) {
          // A new node takes as long to add as the store takes to copy.
          plain.setSoTimeout(0);
          plain.setKeepAlive(true);
          mayHaveChanged = true;
        }
        both.outer().getOutputStream().write(request);
        var in = new InboundBuffer(both.outer().getInputStream());
        Frame reply = ClientTransport.readFirstFrame(in, node);
        return ClusterCall.result(reply, type);
      }
    } catch (IOException | ProtocolViolationException e) {
      throw new AdminException(
          AdminException.Reason.UNAVAILABLE,
          "No answer from %s: %s.%s"
              .formatted(
                  node,
                  ClientTransport.describe(e),
                  mayHaveChanged
                      ? " See in the status or the log whether the change was made."
                      : ""));
    } catch (BrokerException e) {
      throw AdminErrors.from(e);
    }
  }
}
