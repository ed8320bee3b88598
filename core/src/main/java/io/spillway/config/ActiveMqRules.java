package io.spillway.config;

import static io.spillway.config.ActiveMqRule.ignored;
import static io.spillway.config.ActiveMqRule.refused;
import static io.spillway.config.ActiveMqRule.refusedUnless;

import java.util.List;

/** The client options of ActiveMQ Classic and Artemis that no setting stands for. */
final class ActiveMqRules {
  private static final String OFF = "false|";
  private static final String NO_LIMIT = "-1|0";

  static final List<ActiveMqRule> ALL =
      List.of(
          ignored(
              "Every factory has the queue, topic and XA forms.",
              "xa type rmIdFromConnectionId ignoreJTA"),
          ignored(
              "A persistent send waits for the disk, unless it has a CompletionListener or a transaction.",
              """
              useAsyncSend blockOnDurableSend
              confirmationWindowSize copyMessageOnSend objectMessageSerializationDefered
              """),
          ignored(
              "Each message is acknowledged by itself, and ackSync says which acknowledgements wait.",
              """
              optimizeAcknowledge optimizeAcknowledgeTimeOut optimizedAckScheduledAckInterval
              transactedIndividualAck dupsOKBatchSize transactionBatchSize ackBatchSize
              """),
          ignored(
              "Flow control needs no tuning but the setting prefetch.",
              """
              prefetchPolicy.topicPrefetch prefetchPolicy.durableTopicPrefetch
              prefetchPolicy.optimizeDurableTopicPrefetch prefetchPolicy.queueBrowserPrefetch
              producerWindowSize
              """),
          ignored(
              "The broker redelivers, with no random spread.",
              """
              redeliveryPolicy.useCollisionAvoidance redeliveryPolicy.collisionAvoidancePercent
              redeliveryPolicy.preDispatchCheck
              """),
          ignored(
              "Priority, expiry and timestamps always work as the specification says.",
              "messagePrioritySupported consumerExpiryCheckEnabled disableTimeStampsByDefault strictCompliance"),
          ignored(
              "Spillway manages its own threads and caches.",
              """
              dispatchAsync alwaysSessionAsync optimizedMessageDispatch useDedicatedTaskRunner
              useVirtualThreadTaskRunner maxThreadPoolSize useGlobalPools threadPoolMaxSize
              scheduledThreadPoolMaxSize flowControlThreadPoolMaxSize useGlobalWorkerPool
              useNioGlobalWorkerPool remotingThreads nioRemotingThreads cacheDestinations
              initialMessagePacketSize daemon stackSize async asyncQueueDepth marshal
              bufferPooling directDeliver
              """),
          ignored(
              "Messages are not compressed, and the broker decides which are large.",
              """
              useCompression maxInflatedDataSizeRatio compressLargeMessage compressLargeMessages
              compressionLevel minLargeMessageSize cacheLargeMessagesClient blobTransferPolicy.*
              """),
          ignored(
              "Spillway has a protocol of its own, and tunes its own sockets.",
              """
              wireFormat.* socket.* tcpNoDelay socketBufferSize ioBufferSize soLinger keepAlive
              closeAsync diffServ typeOfService trafficClass useLocalHost minmumWireFormatVersion
              ignoreAllWireFormatInfo ignoreRemoteWireFormat tcpSendBufferSize tcpReceiveBufferSize
              writeBufferHighWaterMark writeBufferLowWaterMark batchDelay useNio useEpoll useKQueue
              protocolManagerFactoryStr activemqServerName serverId
              connectionsAllowed httpClientIdleTime httpClientIdleScanPeriod httpRequiresSessionId
              httpUpgradeEndpoint servletPath
              """),
          ignored(
              "The server's heartbeatTimeout finds a dead link, and sendTimeout bounds a wait for room.",
              """
              soTimeout soWriteTimeout writeTimeout useInactivityMonitor useKeepAlive
              keepAliveResponseRequired readCheckTime writeCheckTime initialDelayTime
              clientFailureCheckPeriod connectionTTL callTimeout requestTimeout closeTimeout
              onMessageCloseTimeout connectAttemptTimeout handshake-timeout
              """),
          ignored(
              "Failover tries the listed brokers in turn, and learns of no others.",
              """
              ha backup backupPoolSize priorityURIs failoverAttempts
              failoverOnInitialConnection failoverOnServerShutdown warnAfterReconnectAttempts
              reconnectSupported updateURIsSupported rebalanceUpdateURIs
              useTopologyForLoadBalancing connectionLoadBalancingPolicyClassName
              """),
          ignored(
              "Failover always sends again what is unconfirmed, and never doubles it.",
              """
              trackMessages trackTransactionProducers maxCacheSize checkForDuplicates auditDepth
              auditMaximumProducerNumber consumerFailoverRedeliveryWaitPeriod
              """),
          ignored(
              "Spillway's client needs no advisories, has no statistics or wire trace, and makes its own ids.",
              """
              watchTopicAdvisories statsEnabled trace logWriterName dynamicManagement startLogging
              jmxPort warnAboutUnstartedConnectionTimeout clientIDPrefix connectionIDPrefix
              """),
          ignored(
              "TLS is the JDK's. A store that is given is used, and with none the JVM's default context.",
              "sslProvider forceSSLParameters useDefaultSslContext"),
          ignored(
              "It tunes a part of ActiveMQ's broker that Spillway's does not have.",
              """
              broker.brokerName broker.brokerId broker.useLocalHostBrokerName
              broker.advisorySupport broker.anonymousProducerAdvisorySupport
              broker.schedulerSupport broker.schedulerDirectory broker.schedulerDirectoryFile
              broker.maxSchedulerRepeatAllowed broker.enableStatistics broker.tmpDataDirectory
              broker.useLoggingForShutdownErrors broker.keepDurableSubsActive
              broker.enableMessageExpirationOnActiveDurableSubs broker.dedicatedTaskRunner
              broker.virtualThreadTaskRunner broker.taskRunnerPriority
              broker.persistenceThreadPriority broker.cacheTempDestinations
              broker.timeBeforePurgeTempDestinations broker.useTempMirroredQueues broker.startAsync
              broker.networkConnectorStartAsync broker.restartAllowed
              broker.systemExitOnShutdownExitCode broker.schedulePeriodForDestinationPurge
              broker.maxPurgedDestinationsPerSweep broker.offlineDurableSubscriberTaskSchedule
              broker.splitSystemUsageForProducersConsumers broker.producerSystemUsagePortion
              broker.consumerSystemUsagePortion broker.adjustUsageLimits
              broker.diskUsageCheckRegrowThreshold broker.monitorConnectionSplits
              broker.shutdownOnMasterFailure broker.shutdownOnSlaveFailure broker.waitForSlave
              broker.waitForSlaveTimeout broker.passiveSlave broker.populateUserNameInMBeans
              broker.mbeanInvocationTimeout broker.storeOpenWireVersion
              broker.rollbackOnlyOnAsyncException broker.maxInflatedDataSize
              broker.schedulePeriodForDiskUsageCheck broker.useVirtualDestSubs
              broker.useVirtualDestSubsOnCreation
              """),
          refusedUnless(
              OFF,
              "Spillway's broker has no such mode.",
              """
              broker.rejectDurableConsumers
              broker.allowTempAutoCreationOnSend broker.systemExitOnShutdown
              """),
          refusedUnless(
              OFF, "Give the broker a forward rule for the queues.", "broker.useMirroredQueues"),
          refusedUnless("true", "Give the broker virtualTopics=none.", "broker.useVirtualTopics"),
          refusedUnless(
              NO_LIMIT,
              "Give the broker deleteWhenIdle for the topics.",
              "broker.offlineDurableSubscriberTimeout"),
          refusedUnless(
              NO_LIMIT, "A transaction may be of any size.", "broker.maxUncommittedCount"),
          refusedUnless(
              NO_LIMIT,
              "Give the broker maxMessages and whenFull=dropOldest for the topic.",
              "prefetchPolicy.maximumPendingMessageLimit"),
          refusedUnless(
              NO_LIMIT,
              "Spillway limits no rates. Pace the application.",
              "consumerMaxRate producerMaxRate"),
          refusedUnless(
              "-1|0|1|3",
              "Outside a transaction, an XA session acknowledges by itself.",
              "xaAckMode"),
          refusedUnless(
              OFF, "A connection stays with its broker until the link is lost.", "priorityBackup"),
          refused("List the brokers in the URL.", "updateURIsURL"),
          refusedUnless(
              "JKS|JCEKS|PKCS12|SUN|SunJCE|SunJSSE|",
              "For a store that is no PKCS #12 or JKS file, give none, and set the JVM's default context.",
              "keyStoreType trustStoreType keyStoreProvider trustStoreProvider"),
          refused(
              "Give the broker destination.PATTERN.maxDeliveries and the like.",
              """
              redeliveryPolicy.queue redeliveryPolicy.topic redeliveryPolicy.tempQueue
              redeliveryPolicy.tempTopic
              """),
          refused("Give each of those options by itself.", "nestedExtraQueryOptions"),
          refused("Give the broker's settings in the URL.", "brokerConfig securityDomain"),
          ignored(
              "With populateUserId, the user is always the authenticated one.",
              "broker.useAuthenticatedPrincipalForJMSXUserID"),
          refused(
              "List what is allowed in trustedPackages. All else is denied.",
              "deserializationDenyList deserializationBlackList"),
          refusedUnless(
              OFF, "A message is never acknowledged before it is delivered.", "preAcknowledge"),
          refusedUnless(
              OFF,
              "Give the broker retroactive=true for the topics, or put ?consumer.retroactive=true after a topic's name.",
              "useRetroactiveConsumer"),
          refusedUnless(OFF, "Set JMSXGroupID on each message.", "autoGroup groupID"),
          refusedUnless(
              OFF, "Use a shared subscription with no client id.", "enableSharedClientID"),
          refusedUnless(
              OFF, "Names get no prefix: write jms.queue. where it is wanted.", "enable1xPrefixes"),
          refused(
              "Spillway runs no interceptors.", "incomingInterceptorList outgoingInterceptorList"),
          refusedUnless(
              OFF,
              "Give the password itself.",
              "passwordCodec activemq.passwordcodec activemq.usemaskedpassword"),
          refusedUnless(
              OFF,
              "Spillway connects directly, through no proxy or HTTP tunnel.",
              """
              httpEnabled httpUpgradeEnabled useServlet socksEnabled socksHost socksPort socksVersion
              socksUsername socksPassword socksRemoteDNS
              """),
          refused(
              "Restrict TLS for the JVM, with jdk.tls.client.protocols or jdk.tls.client.cipherSuites.",
              """
              enabledProtocols enabledCipherSuites socket.enabledProtocols socket.enabledCipherSuites
              socket.protocols socket.cipherSuites
              """),
          refusedUnless(
              OFF,
              "Give a trustStore, and a keyStore that has one key and one password.",
              """
              trustAll trustManagerFactoryPlugin keyStoreAlias keyPassword
              keyStoreKeyPassword sniHost crlPath crcOptions ocspResponderURL
              """));

  private ActiveMqRules() {}
}
