package io.spillway.replication;

import static java.util.Objects.requireNonNullElse;

import io.spillway.config.ClusterMember;
import io.spillway.config.ClusterSettings;
import io.spillway.replication.PeerProtocol.Call;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ConnectivityState;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes calls on the other nodes, and remembers what each last said of itself. Thread-safe. */
final class Peers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

  private final NodeTls tls;
  private final Supplier<UUID> clusterId;
  private final Duration reportTimeout;
  private final Map<String, ManagedChannel> channels = new ConcurrentHashMap<>();
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Answer>> asking = new ConcurrentHashMap<>();

  private final AtomicLong leastElectionMillis;

  /** How a request for a report ended. One of the two is null. */
  record Answer(long askedNanos, @Nullable NodeReport report, @Nullable PeerException failure) {}

  Peers(NodeTls tls, Supplier<UUID> clusterId, Duration electionTimeout) {
    this.tls = tls;
    this.clusterId = clusterId;
    this.leastElectionMillis = new AtomicLong(electionTimeout.toMillis());
    this.reportTimeout = electionTimeout.plusSeconds(2);
  }

  /** Asks for the reports of the nodes that have answered the last time, and forgets all others. */
  CompletableFuture<Void> refresh(Set<String> addresses) {
    answers.keySet().retainAll(addresses);
    asking.keySet().retainAll(addresses);
    return CompletableFuture.allOf(
        addresses.stream()
            .map(
                address ->
                    asking.compute(
                        address, (key, last) -> last == null || last.isDone() ? ask(key) : last))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Asks one node for its report. The result never fails. */
  CompletableFuture<Answer> ask(String address) {
    long now = System.nanoTime();
    return call(address, Call.REPORT, Codec.Encoder.NOTHING, reportTimeout)
        .thenApply(bytes -> new Answer(now, noted(Codec.decode(bytes, NodeReport::readFrom)), null))
        .exceptionally(e -> new Answer(now, null, failureOf(requireNonNullElse(e.getCause(), e))))
        .thenApply(answer -> answers.merge(address, answer, Peers::later));
  }

  private NodeReport noted(NodeReport report) {
    leastElectionMillis.accumulateAndGet(report.electionTimeout().toMillis(), Math::min);
    return report;
  }

  /** Returns the shortest election timeout that this node or any other has been seen to have. */
  Duration leastElectionTimeout() {
    return Duration.ofMillis(leastElectionMillis.get());
  }

  private static Answer later(Answer old, Answer next) {
    if (next.askedNanos() - old.askedNanos() < 0) {
      return old;
    } else if (old.report() != null && next.failure() != null) {
      LOG.info("Node '{}' cannot be reached: {}", old.report().name(), next.failure().getMessage());
    } else if (old.report() == null && next.report() != null) {
      LOG.info("Node '{}' answers", next.report().name());
    }
    return next;
  }

  Optional<Answer> answerOf(String address) {
    return Optional.ofNullable(answers.get(address));
  }

  /** Returns nothing unless the node answered when it was last asked. */
  Optional<NodeReport> reportOf(String address) {
    return answerOf(address).map(Answer::report);
  }

  /** Returns the reports of the nodes of this cluster, the leader's first. */
  List<NodeReport> reports() {
    return answers.values().stream()
        .map(Answer::report)
        .filter(Objects::nonNull)
        .filter(report -> report.identity().clusterId().equals(clusterId.get()))
        .sorted(
            Comparator.comparing((NodeReport report) -> !report.is(NodeReport.Flag.RAFT_LEADER))
                .thenComparing(report -> -report.status().term()))
        .toList();
  }

  /** Returns the report of another node that leads this cluster, as far as it knows. */
  Optional<NodeReport> leader() {
    return reports().stream().filter(report -> report.is(NodeReport.Flag.RAFT_LEADER)).findFirst();
  }

  /** Makes a call, which fails with a {@link PeerException}. */
  CompletableFuture<byte[]> call(
      String address, Call call, Codec.Encoder request, Duration timeout) {
    ManagedChannel channel = channels.computeIfAbsent(address, key -> tls.channel(key).build());
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.resetConnectBackoff(); // It would grow to minutes.
    }
    return call(channel, call, request, timeout);
  }

  private CompletableFuture<byte[]> call(
      ManagedChannel channel, Call call, Codec.Encoder request, Duration timeout) {
    var reply = new CompletableFuture<byte[]>();
    ClientCalls.asyncUnaryCall(
        channel.newCall(
            call.method(),
            CallOptions.DEFAULT.withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS)),
        Codec.encode(
            out -> {
              Codec.writeId(out, clusterId.get());
              request.writeTo(out);
            }),
        new StreamObserver<>() {
          @Override
          public void onNext(byte[] value) {
            reply.complete(value);
          }

          @Override
          public void onError(Throwable failure) {
            if (Status.fromThrowable(failure).getCode() == Status.Code.DEADLINE_EXCEEDED) {
              channel
                  .enterIdle(); // The connection may be to a machine that has gone without a word.
            }
            reply.completeExceptionally(failureOf(failure));
          }

          @Override
          public void onCompleted() {}
        });
    return reply;
  }

  /** Connects to this node's own port as another node would, and so checks its certificate. */
  void checkOwnCertificate(ClusterSettings settings) {
    ClusterMember listen = settings.listen();
    boolean everywhere = listen.host().matches("[0.:]+");
    var own =
        new ClusterMember(listen.name(), everywhere ? "localhost" : listen.host(), listen.port());
    ManagedChannel channel =
        tls.channel(own.address()).overrideAuthority(settings.self().address()).build();
    try {
      Threads.join(call(channel, Call.REPORT, Codec.Encoder.NOTHING, Duration.ofMinutes(1)));
    } catch (PeerException e) {
      throw new ClusterException(
          "The other nodes would refuse the certificate in %s (%s). It must be valid now, name %s, serve both clients and servers, and be trusted by %s."
              .formatted(
                  settings.tls().keys(),
                  e.getMessage(),
                  settings.self().host(),
                  settings.tls().trust()),
          e);
    } finally {
      channel.shutdownNow();
    }
  }

  private static PeerException failureOf(Throwable failure) {
    if (failure instanceof PeerException known) {
      return known;
    }
    Status status = Status.fromThrowable(failure);
    Throwable root = status.getCause();
    boolean ofTls = root instanceof SSLException;
    while (root != null && root.getCause() != null) {
      root = root.getCause();
      ofTls |= root instanceof SSLException;
    }
    String message = String.valueOf(root != null ? root.getMessage() : status.getDescription());
    return switch (status.getCode()) {
      case FAILED_PRECONDITION -> new PeerException(PeerException.Kind.REFUSED, message);
      case DATA_LOSS -> new PeerException(PeerException.Kind.DAMAGED, message);
      case DEADLINE_EXCEEDED ->
          new PeerException(PeerException.Kind.UNREACHABLE, "it does not answer");
      default ->
          new PeerException(
              ofTls ? PeerException.Kind.TLS_FAILED : PeerException.Kind.UNREACHABLE, message);
    };
  }

  @Override
  public void close() {
    channels.values().forEach(ManagedChannel::shutdownNow);
  }
}
