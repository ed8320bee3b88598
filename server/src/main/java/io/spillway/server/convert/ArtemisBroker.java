package io.spillway.server.convert;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Units;
import io.spillway.config.WireProtocol;
import io.spillway.server.convert.Connectors.Connector;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Converts the {@code <core>} of Artemis's {@code broker.xml}. */
final class ArtemisBroker {
  /** What takes the place of each of Artemis's protocols. */
  private static final Map<String, Set<WireProtocol>> PROTOCOLS =
      Map.of(
          "CORE", Set.of(WireProtocol.SPILLWAY),
          "OPENWIRE", Set.of(WireProtocol.SPILLWAY, WireProtocol.OPENWIRE),
          "AMQP", Set.of(WireProtocol.AMQP),
          "STOMP", Set.of(WireProtocol.STOMP));

  private final Node core;
  private final Conversion out;
  private Wildcards wildcards = Wildcards.ARTEMIS;

  ArtemisBroker(Node core, Conversion out) {
    this.core = core;
    this.out = out;
  }

  void convert(Accounts.LoginFiles files) {
    convertStorage();
    out.flag(core, "jmx-management-enabled", Setting.JMX);
    out.flag(core, "populate-validated-user", Setting.POPULATE_USER_ID);
    out.child(core, "id-cache-size", it -> out.set(Setting.DUPLICATE_ID_WINDOW, it.number()));
    out.child(core, "transaction-timeout", it -> setDuration(Setting.TRANSACTION_TIMEOUT, it));
    out.child(
        core,
        "connection-ttl-override",
        it -> {
          if (it.number() != -1) {
            setDuration(Setting.HEARTBEAT_TIMEOUT, it);
          }
        });
    out.child(core, "wildcard-addresses", this::readWildcards);
    var routing = new ArtemisRouting(core, out, wildcards);
    routing.readAddresses();
    new ArtemisPolicies(core, out, wildcards, routing).convert();
    routing.convert();
    convertAcceptors(new ArtemisSecurity(core, out, wildcards).convert(files));
  }

  private void setDuration(Setting setting, Node millis) {
    out.set(setting, Conversion.duration(millis.number()));
  }

  private void convertStorage() {
    out.flag(core, "persistence-enabled", Setting.PERSISTENT);
    out.child(core, "journal-directory", out::dataBeside);
    out.child(
        core,
        "journal-file-size",
        it -> out.set(Setting.JOURNAL_FILE_SIZE, Units.formatSize(it.bytes())));
    out.child(core, "global-max-size", out::memoryLimit);
    out.child(
        core,
        "min-disk-free",
        it -> {
          if (it.bytes() >= 0) {
            out.set(Setting.DISK_FLOOR, Units.formatSize(it.bytes()));
          }
        });
  }

  private void readWildcards(Node syntax) {
    wildcards =
        new Wildcards(
            syntax.text("delimiter", "."),
            syntax.text("any-words", "#"),
            syntax.text("single-word", "*"),
            false);
    if (!wildcards.delimiter().equals(".")
        || !wildcards.anyWords().matches("[#>]")
        || !wildcards.oneWord().equals("*")) {
      out.left(syntax, "Subscribers must write their patterns with dots, * and # or >.");
    }
  }

  private void convertAcceptors(Accounts accounts) {
    List<Connector> connectors = new ArrayList<>();
    out.each(
        core.all("acceptors", "acceptor"),
        node -> {
          if (node.text().startsWith("vm://")) {
            throw new IllegalArgumentException(
                "Applications reach an embedded broker by vm://NAME, with these settings in that URL.");
          }
          Connectors.Location at = Connectors.parse(node, node.text(), "[;&]");
          Set<WireProtocol> protocols = protocolsOf(node);
          connectors.add(
              new Connector(node, at.host(), at.port(), node.flag("sslEnabled", false), protocols));
        });
    Connectors.convert(connectors, accounts, out, this::convertTls).ifPresent(this::convertLimits);
  }

  private Set<WireProtocol> protocolsOf(Node acceptor) {
    List<String> listed = acceptor.list("protocols");
    Set<WireProtocol> spoken = EnumSet.noneOf(WireProtocol.class);
    for (String name : listed.isEmpty() ? PROTOCOLS.keySet() : listed) {
      spoken.addAll(PROTOCOLS.getOrDefault(name, Set.of()));
    }
    if (spoken.isEmpty()) {
      throw new IllegalArgumentException(
          "Spillway does not speak " + Printable.quote(String.join(", ", listed)) + ".");
    }
    if (listed.isEmpty() || !PROTOCOLS.keySet().containsAll(listed)) {
      out.left(
          acceptor,
          "Of its protocols, Spillway speaks OpenWire, AMQP and STOMP, and its own in place of Core.");
    }
    if (spoken.contains(WireProtocol.STOMP)) {
      out.left(
          acceptor, "If pages use its STOMP over WebSocket, list their sites in webSocketOrigins.");
    }
    return spoken;
  }

  private void convertTls(Node acceptor, String prefix) {
    if (core.flag("mask-password", false) || acceptor.flag("activemq.usemaskedpassword", false)) {
      throw new IllegalArgumentException(
          "Its passwords are masked. Set keyStore, keyStorePassword and host.");
    }
    Connectors.convertStores(
        acceptor,
        "Path",
        prefix,
        acceptor.flag("needClientAuth", false),
        acceptor.flag("wantClientAuth", false),
        out);
  }

  private void convertLimits(Node acceptor) {
    out.child(
        acceptor,
        "connectionsAllowed",
        it -> {
          if (it.number() >= 0) {
            out.set(Setting.MAX_CONNECTIONS, it.number());
          }
        });
  }

  static Leftovers leftovers() {
    return notNeeded()
        .left(
            "All ports share this limit, and it is taken only from the main one.",
            "connectionsAllowed")
        .left(
            "Spillway takes sends until the disk has only diskFloor free. Set that as a size.",
            "max-disk-usage")
        .left(
            "Spillway is one broker. For high availability, replicate it with cluster.members, or give it a standby on the same directory.",
            """
            connectors cluster-connections cluster-user cluster-password broadcast-groups
            discovery-groups ha-policy bridges federations broker-connections connection-routers
            grouping-handler redistribution-delay
            """)
        .left("Spillway keeps its own files. 'spillway migrate' brings the messages.", "core/store")
        .left(
            "Spillway runs no plugins.",
            """
            broker-plugins remoting-incoming-interceptors remoting-outgoing-interceptors
            connector-services security-setting-plugin
            """);
  }

  private static Leftovers notNeeded() {
    return new Leftovers()
        .notNeeded("It is only a name.", "core/name acceptor/name routing-name")
        .notNeeded(
            Leftovers.SAME,
            """
            journal-datasync journal-sync-transactional journal-sync-non-transactional
            large-message-sync persist-id-cache max-redelivery-records mask-password=false
            persist-delivery-count-before-delivery wild-card-routing-enabled=true enabled=true
            routing-enabled=true durable=true max-consumers=-1 default-max-consumers=-1
            purge-on-no-consumers=false default-purge-on-no-consumers=false non-destructive=false
            default-non-destructive=false consumers-before-dispatch=0 delay-before-dispatch=-1
            default-consumers-before-dispatch=0 default-delay-before-dispatch=-1 expiry-delay=-1
            min-expiry-delay=-1 max-expiry-delay=-1 no-expiry=false send-to-dla-on-no-route=false
            slow-consumer-threshold=-1 retroactive-message-count=0 redistribution-delay=-1
            redelivery-collision-avoidance-factor=0.0 max-size-bytes-reject-threshold=-1
            supportAdvisory config-delete-queues=OFF config-delete-addresses=OFF
            config-delete-diverts=OFF auto-delete-queues=false auto-delete-addresses=false
            auto-delete-created-queues=false auto-delete-queues-message-count=0
            group-rebalance=false default-group-rebalance=false
            """)
        .notNeeded(
            "Spillway keeps an empty queue. deleteWhenIdle would delete it, but also offline durable subscriptions.",
            """
            auto-delete-queues auto-delete-addresses auto-delete-queues-delay auto-delete-jms-queues
            auto-delete-addresses-delay auto-delete-jms-topics auto-delete-queues-skip-usage-check
            auto-delete-addresses-skip-usage-check
            """)
        .notNeeded(
            "All of Spillway's files are in dataDir.",
            """
            paging-directory bindings-directory large-messages-directory create-journal-dir
            create-bindings-dir node-manager-lock-directory
            """)
        .notNeeded(
            Leftovers.TUNING,
            """
            journal-type journal-min-files journal-pool-files journal-device-block-size
            journal-buffer-timeout journal-buffer-size journal-max-io journal-compact-percentage
            journal-compact-min-files journal-file-open-timeout journal-lock-acquisition-timeout
            purge-page-folders page-sync-timeout page-max-concurrent-io read-whole-page
            page-size-bytes page-max-cache-size max-read-page-messages max-read-page-bytes
            prefetch-page-messages prefetch-page-bytes global-max-messages disk-scan-period
            global-max-size-percent-of-jvm-max-memory critical-analyzer critical-analyzer-timeout
            critical-analyzer-check-period critical-analyzer-policy thread-pool-max-size
            scheduled-thread-pool-max-size connection-ttl-check-interval message-expiry-scan-period
            transaction-timeout-scan-period address-queue-scan-period message-expiry-thread-priority
            async-connection-execution-enabled security-invalidation-interval
            authentication-cache-size authorization-cache-size configuration-file-refresh-period
            graceful-shutdown-enabled graceful-shutdown-timeout initial-queue-buffer-size
            default-group-buckets group-buckets tcpSendBufferSize tcpReceiveBufferSize useEpoll
            useKQueue tcpNoDelay directDeliver remotingThreads batchDelay amqpMinLargeMessageSize
            amqpCredits amqpLowCredits amqpDuplicateDetection suppressInternalManagementObjects
            """)
        .notNeeded("The client's URL sets prefetch.", "default-consumer-window-size")
        .notNeeded(
            "Spillway has its own JMX beans, metrics and log.",
            """
            jmx-domain jmx-use-broker-name metrics metrics-plugin enable-metrics server-dump-interval
            message-counter-enabled message-counter-sample-period message-counter-max-day-history
            message-counter-history-day-limit management-browse-page-size log-journal-write-rate
            management-message-attribute-size-limit memory-warning-threshold memory-measure-interval
            """)
        .notNeeded(
            "The listener asks for no client certificate, or finds a store's type by itself.",
            "trustStorePath trustStorePassword keyStoreType trustStoreType");
  }
}
