package io.spillway.server.convert;

import io.spillway.config.Printable;
import io.spillway.config.Setting;
import io.spillway.config.Units;
import io.spillway.config.WireProtocol;
import io.spillway.server.convert.Connectors.Connector;
import io.spillway.server.convert.Conversion.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts the {@code <broker>} of ActiveMQ Classic's {@code activemq.xml}. */
final class ClassicBroker {
  /** A connector's scheme: any protocol but OpenWire, and then how it is carried. */
  private static final Pattern SCHEME =
      Pattern.compile("(?:(auto|amqp|stomp)(?:\\+|$))?(?:tcp|nio|ssl|nio\\+ssl)?|(ws)s?");

  private final Node broker;
  private final Conversion out;

  ClassicBroker(Node broker, Conversion out) {
    this.broker = broker;
    this.out = out;
  }

  void convert(Accounts.LoginFiles files) {
    convertStorage();
    out.flag(broker, "useJmx", Setting.JMX);
    out.flag(broker, "populateJMSXUserID", Setting.POPULATE_USER_ID);
    out.each(broker.all("systemUsage", "systemUsage"), this::convertUsage);
    new ClassicPolicies(broker, out).convert();
    new ClassicRouting(broker, out).convert();
    convertConnectors(new ClassicSecurity(broker, out).convert(files));
  }

  private void convertStorage() {
    out.flag(broker, "persistent", Setting.PERSISTENT);
    out.flag(broker, "deleteAllMessagesOnStartup", Setting.DELETE_ALL_MESSAGES_ON_STARTUP);
    out.child(broker, "dataDirectory", out::dataBeside);
    for (Node store : broker.all("persistenceAdapter", "kahaDB")) {
      out.child(store, "directory", out::dataBeside);
      out.child(
          store,
          "journalMaxFileLength",
          size -> out.set(Setting.JOURNAL_FILE_SIZE, Units.formatSize(size.bytes())));
    }
  }

  private void convertUsage(Node usage) {
    out.each(usage.all("memoryUsage", "memoryUsage", "limit"), out::memoryLimit);
    long timeout = usage.number("sendFailIfNoSpaceAfterTimeout", 0);
    if (usage.flag("sendFailIfNoSpace", false)) {
      out.set(Setting.SEND_TIMEOUT, "0");
    } else if (timeout > 0) {
      out.set(Setting.SEND_TIMEOUT, Conversion.duration(timeout));
    }
  }

  private void convertConnectors(Accounts accounts) {
    List<Connector> connectors = new ArrayList<>();
    out.each(
        broker.all("transportConnectors", "transportConnector"),
        node -> {
          Connectors.Location at = Connectors.parse(node, node.required("uri"), "&");
          boolean tls = at.scheme().endsWith("ssl") || at.scheme().equals("wss");
          connectors.add(
              new Connector(node, at.host(), at.port(), tls, protocolsOf(node, at.scheme())));
        });
    Connectors.convert(connectors, accounts, out, this::convertTls).ifPresent(this::convertLimits);
  }

  private Set<WireProtocol> protocolsOf(Node connector, String scheme) {
    Matcher parts = SCHEME.matcher(scheme);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Spillway does not speak " + scheme + ".");
    }
    return switch (Objects.toString(parts.group(parts.group(1) != null ? 1 : 2), "")) {
      case "amqp" -> Set.of(WireProtocol.AMQP);
      case "stomp" -> Set.of(WireProtocol.STOMP);
      case "ws" -> {
        out.left(
            connector,
            "Spillway's WebSocket carries only STOMP. List the sites of its pages in webSocketOrigins.");
        yield Set.of(WireProtocol.STOMP);
      }
      case "auto" -> {
        out.left(connector, "Of its protocols, Spillway does not speak MQTT.");
        yield Set.of(WireProtocol.values());
      }
      default -> Set.of(WireProtocol.SPILLWAY, WireProtocol.OPENWIRE);
    };
  }

  private void convertTls(Node connector, String prefix) {
    Node stores =
        broker.all("sslContext", "sslContext").stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The file has no <sslContext>. Set keyStore, keyStorePassword and host."));
    Connectors.convertStores(
        stores,
        "",
        prefix,
        connector.flag("needClientAuth", false)
            || connector.flag("transport.needClientAuth", false),
        connector.flag("wantClientAuth", false)
            || connector.flag("transport.wantClientAuth", false),
        out);
  }

  private void convertLimits(Node connector) {
    out.child(connector, "maximumConnections", it -> out.set(Setting.MAX_CONNECTIONS, it.number()));
    out.child(
        connector,
        "wireFormat.maxFrameSize",
        it -> out.set(Setting.MAX_MESSAGE_SIZE, Units.formatSize(it.number())));
    out.child(
        connector,
        "wireFormat.maxInactivityDuration",
        it -> out.set(Setting.HEARTBEAT_TIMEOUT, Conversion.duration(it.number())));
  }

  /** Names the beans that only serve the old broker, and any other. */
  static void reportBeans(Node document, Node broker, Conversion out) {
    for (Node parent :
        Stream.concat(document.all("beans").stream(), broker.all("shutdownHooks").stream())
            .toList()) {
      for (Node bean : parent.all("bean")) {
        String type = bean.get("class").map(Node::written).orElse("");
        if (type.endsWith("PlaceholderConfigurer")) {
          out.noteWhole(
              Level.NOT_NEEDED, bean, "It fills placeholders. Give its files with --properties.");
        } else if (type.endsWith(".SpringContextHook") || type.endsWith(".Log4JLogQuery")) {
          out.noteWhole(Level.NOT_NEEDED, bean, Leftovers.TUNING);
        } else {
          out.noteWhole(
              Level.LEFT, bean, "Spillway runs no beans, such as " + Printable.quote(type) + ".");
        }
      }
    }
  }

  static Leftovers leftovers() {
    return notNeeded()
        .left(
            "Spillway takes sends until the disk has only diskFloor free.",
            "storeUsage tempUsage jobSchedulerUsage storeUsageHighWaterMark")
        .left(
            "A slow subscriber keeps all its messages, on disk if need be. maxMessages with whenFull=dropOldest limits that, but also queues and durable subscriptions of the same name.",
            "pendingMessageLimitStrategy messageEvictionStrategy")
        .left(
            "Spillway is one broker, with no network or bridge.",
            "networkConnectors jmsBridgeConnectors proxyConnectors discoveryUri updateClusterClients rebalanceClusterClients")
        .left(
            "Spillway keeps its own files, in one dataDir. 'spillway migrate' brings the messages.",
            "jdbcPersistenceAdapter mKahaDB levelDB replicatedLevelDB persistenceFactory")
        .left(
            "All ports share this limit, and it is taken only from the main one.",
            "maximumConnections wireFormat.maxFrameSize wireFormat.maxInactivityDuration")
        .left("Spillway always delivers by priority.", "prioritizedMessages")
        .left(
            "The queue gets every message. A forwarding rule with a selector narrows that.",
            "selectorAware")
        .left("A server runs one broker, and the first was converted.", "beans/broker");
  }

  private static Leftovers notNeeded() {
    return new Leftovers()
        .notNeeded("Advisories cost nothing until somebody subscribes.", "advisorySupport=false")
        .notNeeded("It is only a name.", "brokerName brokerId broker/id transportConnector/name")
        .notNeeded(
            Leftovers.SAME,
            """
            schedulerSupport advisorySupport=true prioritizedMessages=true persistJMSRedelivered
            useAuthenticatedPrincipalForJMSXUserID useConsumerPriority=true selectorAware=false
            keepDurableSubsActive=true rejectDurableConsumers=false
            useQueueForQueueMessages=true useQueueForTopicMessages=true expiration=0 local=false
            destinationPerDurableSubscriber=false fallbackToDeadLetter=true transactedSend
            sendToDlqIfMaxRetriesExceeded=true useCollisionAvoidance=false ignoreIdleConsumers=true
            abortConnection=false dropOnResourceLimit=false copyMessage strictOrderDispatch=false
            enableJournalDiskSyncs journalDiskSyncStrategy journalDiskSyncInterval
            checksumJournalFiles checkForCorruptJournalFiles ignoreMissingJournalfiles=false
            archiveDataLogs=false sendAdvisoryIfNoConsumers=false advisoryForConsumed=false
            advisoryForDelivery=false useTempMirroredQueues=false roundRobinDispatchPolicy
            """)
        .notNeeded(
            "What does not fit in memory goes to disk, and no sender waits for that.",
            """
            percentOfJvmHeap policyEntry/memoryLimit producerFlowControl cursorMemoryHighWaterMark
            pendingQueuePolicy pendingSubscriberPolicy pendingDurableSubscriberPolicy useCache
            maxPageSize maxBrowsePageSize maxExpirePageSize lazyDispatch reduceMemoryFootprint
            splitSystemUsageForProducersConsumers
            """)
        .notNeeded(
            Leftovers.TUNING,
            """
            useShutdownHook start startAsync restartAllowed systemExitOnShutdown enableStatistics
            dedicatedTaskRunner virtualThreadTaskRunner taskRunnerPriority persistenceThreadPriority
            cacheTempDestinations tmpDataDirectory schedulerDirectory adjustUsageLimits
            schedulePeriodForDiskUsageCheck offlineDurableSubscriberTaskSchedule ioExceptionHandler
            useLoggingForShutdownErrors maxPurgedDestinationsPerSweep optimizedDispatch enableAudit
            maxAuditDepth maxProducersToAudit maxQueueAuditDepth expireMessagesPeriod checkPeriod
            blockedProducerWarningInterval messageGroupMapFactory messageGroupMapFactoryType
            usePrefetchExtension concurrentSend indexCacheSize indexWriteBatchSize indexDirectory
            enableIndexWriteAsync journalMaxWriteBatchSize checkpointInterval cleanupInterval
            concurrentStoreAndDispatchQueues concurrentStoreAndDispatchTopics preallocationScope
            preallocationStrategy enableAckCompaction compactAcksAfterNoGC socketBufferSize
            ioBufferSize transport.socketBufferSize transport.ioBufferSize transport.soTimeout
            transport.soWriteTimeout wireFormat.tightEncodingEnabled wireFormat.cacheEnabled
            wireFormat.maxInactivityDurationInitalDelay
            """)
        .notNeeded(
            "The client's URL sets prefetch.",
            "queuePrefetch topicPrefetch durableTopicPrefetch queueBrowserPrefetch")
        .notNeeded(
            "Spillway has its own JMX beans, metrics and log.",
            "managementContext loggingBrokerPlugin populateUserNameInMBeans")
        .notNeeded(
            "The listener asks for no client certificate, or finds a store's type by itself.",
            "trustStore trustStorePassword keyStoreType trustStoreType");
  }
}
