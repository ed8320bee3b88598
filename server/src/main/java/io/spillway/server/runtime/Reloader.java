package io.spillway.server.runtime;

import io.spillway.admin.AdminException;
import io.spillway.admin.ReloadReport;
import io.spillway.broker.Broker;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterSettings;
import io.spillway.config.PortSettings;
import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.config.SettingsChange;
import io.spillway.protocol.ListenerPlan;
import io.spillway.protocol.PortKeys;
import io.spillway.server.log.ServerLog;
import io.spillway.server.node.Node;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a server's settings again, checks them all, and only then applies those that can change
 * while it runs. It works with or without a broker. Guarded by its monitor.
 */
final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  private final String brokerName;
  private final ListenerPlan plan;
  private final Node node;
  private final NodeCertificates betweenNodes;
  private SettingsSource source;
  private Settings running;

  /** Null until a reload has changed a key. A listener may have joined a broker with others. */
  private @Nullable BrokerSettings reloaded;

  Reloader(String brokerName, Settings first, ListenerPlan plan, Node node) {
    this.brokerName = brokerName;
    this.plan = plan;
    this.node = node;
    this.betweenNodes = NodeCertificates.read(first);
    this.source = check -> check.accept(first);
    this.running = first;
  }

  synchronized void readFrom(SettingsSource newSource) {
    source = newSource;
  }

  /** Throws an {@link AdminException} that names the mistake, if nothing has been applied. */
  synchronized ReloadReport reload(Actor actor) {
    Audit audit = node.accounts().audit();
    List<ReloadReport> result = new ArrayList<>();
    try {
      source.readInto(wanted -> result.add(apply(wanted)));
    } catch (IllegalArgumentException e) {
      String why = "Nothing was changed. " + e.getMessage();
      LOG.warn("The reload was refused. {}", Printable.escape(why));
      audit.recordChange(actor, "reload", "", Audit.Result.FAILED, why);
      throw new AdminException(AdminException.Reason.BAD_REQUEST, why);
    }
    ReloadReport report = result.get(0);
    report.changed().forEach(line -> LOG.info("Changed: {}", line));
    report.needsRestart().forEach(line -> LOG.warn("Needs a restart: {}", line));
    report.notes().forEach(line -> LOG.info("{}", line));
    LOG.info("Reloaded the settings, with {} change(s)", report.changed().size());
    audit.recordChange(actor, "reload", "", Audit.Result.DONE, report.summary());
    return report;
  }

  private ReloadReport apply(Settings wanted) {
    ListenerPlan renewed = Server.checkedPlan(brokerName, wanted);
    var change = SettingsChange.between(runningWithMembersOf(wanted), wanted);
    if (!change.needsRestart().isEmpty()) {
      renewed = checkUntilRestart(change);
    }
    BrokerSettings next =
        change.changed().isEmpty() ? node.settings() : change.inForce().broker(brokerName);
    List<String> needsRestart = new ArrayList<>(change.needsRestart());
    if (!NodeCertificates.read(wanted).equals(betweenNodes)) {
      needsRestart.add("cluster.keyStore or cluster.trustStore: other certificates");
    }
    List<String> notes = new ArrayList<>();
    Broker broker = node.broker();
    if (broker != null) {
      ReloadReport effects = broker.reload(next); // The last step that can refuse.
      needsRestart.addAll(effects.needsRestart());
      notes.addAll(effects.notes());
    }
    node.configure(next);
    running = change.inForce();
    ServerLog.apply(running);
    reloaded = change.changed().isEmpty() ? reloaded : next;
    List<String> changed = new ArrayList<>(change.changed());
    changed.addAll(takeKeysOf(renewed));
    return new ReloadReport(changed, needsRestart, notes);
  }

  /**
   * A list that only catches up with a {@code cluster add} or {@code remove} is in force already.
   */
  private Settings runningWithMembersOf(Settings wanted) {
    String key = Setting.CLUSTER_MEMBERS.key();
    String list = wanted.asMap().get(key);
    ClusterSettings cluster = ClusterSettings.of(wanted);
    return list != null && cluster != null && node.duty().hasMembers(cluster.members())
        ? running.with(key, list)
        : running;
  }

  private ListenerPlan checkUntilRestart(SettingsChange change) {
    try {
      return Server.checkedPlan(brokerName, change.inForce());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "These settings work only with those that need a restart (%s). Until then: %s"
              .formatted(String.join("; ", change.needsRestart()), e.getMessage()),
          e);
    }
  }

  /** Only a restart adds a port or turns TLS on, so the two plans have the same ports. */
  private List<String> takeKeysOf(ListenerPlan renewed) {
    List<String> changed = new ArrayList<>();
    for (int i = 0; i < plan.ports().size(); i++) {
      PortKeys keys = plan.ports().get(i).tls();
      PortKeys next = renewed.ports().get(i).tls();
      if (keys != null && next != null) {
        changed.addAll(differences(plan.ports().get(i).settings(), keys, next));
        keys.replaceWith(next);
      }
    }
    return changed;
  }

  private static List<String> differences(PortSettings port, PortKeys old, PortKeys next) {
    List<String> lines = new ArrayList<>();
    if (!old.certificates().equals(next.certificates())) {
      X509Certificate own = next.certificates().get(0);
      lines.add(
          "%s: a new certificate for %s, valid until %s"
              .formatted(
                  port.keyOf(Setting.KEY_STORE),
                  Printable.quote(own.getSubjectX500Principal().getName()),
                  own.getNotAfter().toInstant()));
    }
    if (!old.trusted().equals(next.trusted())) {
      lines.add(
          "%s: other certificates to trust, %d in all"
              .formatted(port.keyOf(Setting.TRUST_STORE), next.trusted().size()));
    }
    return lines;
  }

  /** Gives the node a broker, with any settings that have come while that was recovering. */
  synchronized void attach(Broker broker, Consumer<Broker> serve) {
    if (reloaded != null && !reloaded.equals(broker.settings())) {
      broker.reload(reloaded);
    }
    renewKeys();
    serve.accept(broker);
    node.setBroker(broker);
  }

  /** A standby's certificate may have been renewed during its wait, with no reload. */
  private void renewKeys() {
    if (plan.ports().stream().allMatch(port -> port.tls() == null)) {
      return;
    }
    try {
      takeKeysOf(Server.plan(running, node.settings())).forEach(it -> LOG.info("Changed: {}", it));
    } catch (IllegalArgumentException e) {
      LOG.warn("The ports keep the certificates that they had. {}", e.getMessage());
    }
  }
}
