package io.spillway.replication;

import io.spillway.message.BodyPointer;
import io.spillway.replication.PeerProtocol.Call;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.body.BodyStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves body files between nodes. They do not go through the Raft log, where one large body would
 * hold up every other message, and be written twice. Each node pulls what it lacks, and the sender
 * checks every block as it reads, so damage never travels. Thread-safe.
 */
final class BodyCopies {
  private static final Logger LOG = LoggerFactory.getLogger(BodyCopies.class);
  private static final Duration PIECE_TIMEOUT = Duration.ofSeconds(10);
  private static final long SLOWEST_BYTES_PER_SECOND = 1 << 20;
  private static final long RETRY_MILLIS = 50;

  /** A reader of a damaged body waits no longer than this for a node that is silent. */
  private static final long REPORT_MILLIS = 1000;

  /** A follower that cannot keep up refuses more, and fetches those bodies later. */
  private static final int MAX_KEEP_CALLS = 32;

  private final LocalNode node;
  private final Semaphore keepCalls = new Semaphore(MAX_KEEP_CALLS);
  private final Map<BodyPointer, CompletableFuture<Outcome>> fetching = new ConcurrentHashMap<>();

  enum Outcome {
    FETCHED,
    /** Every node that answers lacks a sound copy. */
    LOST,
    /** It may work later. */
    UNAVAILABLE
  }

  BodyCopies(LocalNode node) {
    this.node = node;
  }

  /**
   * Returns, on the leader, once a majority has some bodies on disk, and will keep them until it
   * has applied an append.
   *
   * @throws UncheckedIOException if the node stops leading first, or the others cannot take them
   */
  void requireOnMajority(
      RaftNode raft, long term, long append, List<BodyPointer> bodies, BooleanSupplier ended) {
    Set<String> keepers = ConcurrentHashMap.newKeySet();
    keepers.add(node.address());
    Map<String, CompletableFuture<?>> calls = new HashMap<>();
    var answers = new Semaphore(0);
    Duration timeout =
        PIECE_TIMEOUT.plusSeconds(
            bodies.size()
                + bodies.stream().mapToLong(BodyPointer::length).sum() / SLOWEST_BYTES_PER_SECOND);
    Codec.Encoder request =
        out -> {
          out.writeLong(term);
          out.writeLong(append);
          out.writeInt(bodies.size());
          for (BodyPointer body : bodies) {
            Codec.writeBody(out, body);
          }
        };
    for (long begun = System.nanoTime(); !raft.isMajority(keepers); ) {
      if (ended.getAsBoolean() || Threads.millisSince(begun) > 2 * timeout.toMillis()) {
        throw new UncheckedIOException(
            new IOException("A body could not be copied to a majority of the cluster."));
      }
      for (Member member : raft.members()) {
        String address = member.address();
        if (!keepers.contains(address)
            && (!calls.containsKey(address) || calls.get(address).isDone())) {
          calls.put(
              address,
              node.peers()
                  .call(address, Call.KEEP_BODIES, request, timeout)
                  .thenRun(
                      () -> {
                        keepers.add(address);
                        answers.release();
                      }));
        }
      }
      Threads.awaitSignal(answers, RETRY_MILLIS);
    }
  }

  /** Does a follower's part of {@link #requireOnMajority}. */
  void keep(long term, long append, List<BodyPointer> bodies) {
    Replica replica = node.requireReplica();
    bodies.forEach(body -> replica.pins().pin(body, term, append));
    if (!keepCalls.tryAcquire()) {
      throw new ClusterException("Node '" + node.name() + "' is busy with other bodies.");
    }
    try {
      // A message whose body is lost must still be able to become a dead letter.
      for (BodyPointer body : bodies) {
        if (!has(replica.bodies(), body) && fetch(replica.bodies(), body) == Outcome.UNAVAILABLE) {
          throw new ClusterException("Node '" + node.name() + "' cannot fetch a body.");
        }
      }
    } finally {
      keepCalls.release();
    }
  }

  /** Reads part of a body for another node. */
  byte[] read(BodyPointer body, long position, int length) {
    Leadership leadership = node.leadership(); // Its broker may still commit while it closes.
    BodyStore bodies = leadership != null ? leadership.bodies() : node.requireReplica().bodies();
    byte[] piece = new byte[length];
    bodies.readOwnCopy(body, position, piece, 0, length);
    return piece;
  }

  /** Tells whether there is a file with the right header, which is written last. */
  static boolean has(BodyStore bodies, BodyPointer body) {
    try {
      bodies.open(body).close();
      return true;
    } catch (BodyDamagedException e) {
      return false;
    }
  }

  /** Replaces a file that is missing or damaged, if its body is still needed. Tells if it could. */
  boolean restore(BodyStore bodies, BodyPointer body) {
    if (!bodies.exists(body)) {
      return false;
    }
    Set<String> asked = sources();
    if (fetch(bodies, body) == Outcome.FETCHED) {
      return true;
    }
    // The only sound copy may be on a node that has come back since its last report.
    CompletableFuture.allOf(
            node.otherAddresses().stream()
                .map(node.peers()::ask)
                .toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, REPORT_MILLIS, TimeUnit.MILLISECONDS)
        .join();
    return !asked.containsAll(sources()) && fetch(bodies, body) == Outcome.FETCHED;
  }

  /** Copies a body from the first node that has it. Callers for the same body share one copy. */
  Outcome fetch(BodyStore bodies, BodyPointer body) {
    var own = new CompletableFuture<Outcome>();
    CompletableFuture<Outcome> earlier = fetching.putIfAbsent(body, own);
    if (earlier != null) {
      return earlier.join();
    }
    Outcome outcome = Outcome.UNAVAILABLE;
    try {
      outcome = fetchFromAny(bodies, body);
      return outcome;
    } finally {
      fetching.remove(body);
      own.complete(outcome);
    }
  }

  /** Returns the addresses of the other nodes that may have bodies, the leader's first. */
  private Set<String> sources() {
    RaftNode raft = node.raft();
    Set<String> sources = new LinkedHashSet<>();
    Optional.ofNullable(raft)
        .flatMap(RaftNode::leader)
        .ifPresent(leader -> sources.add(leader.address()));
    node.peers().reports().stream()
        .filter(report -> report.is(NodeReport.Flag.IN_RAFT))
        .forEach(report -> sources.add(report.address()));
    sources.remove(node.address());
    return sources;
  }

  private Outcome fetchFromAny(BodyStore bodies, BodyPointer body) {
    Set<String> sources = sources();
    Outcome outcome = sources.isEmpty() ? Outcome.UNAVAILABLE : Outcome.LOST;
    for (String source : sources) {
      try {
        bodies.receive(
            body, (wanted, position, length) -> readFrom(source, wanted, position, length));
        return Outcome.FETCHED;
      } catch (PeerException e) {
        LOG.debug("Body {} cannot be had from {}: {}", body.id(), source, e.getMessage());
        outcome = e.kind() == PeerException.Kind.DAMAGED ? outcome : Outcome.UNAVAILABLE;
      }
    }
    return outcome;
  }

  private byte[] readFrom(String address, BodyPointer body, long position, int length) {
    node.checkRunning();
    Codec.Encoder request =
        out -> {
          Codec.writeBody(out, body);
          out.writeLong(position);
          out.writeInt(length);
        };
    return Threads.join(node.peers().call(address, Call.READ_BODY, request, PIECE_TIMEOUT));
  }
}
