package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import jakarta.jms.JMSException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Keeps some transfers going, in turn on one thread, until it is interrupted or one fails. */
final class Follower implements Resource {
  private static final long PAUSE_MILLIS = 50;
  private static final long REVIEW_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** An open transfer, and what to close when it ends. */
  record Link(Transfer transfer, MigrationReport report, Resource resources) implements Resource {
    @Override
    public void close() throws JMSException {
      resources.close();
    }
  }

  /** Adds and removes links. */
  interface Review {
    void run() throws JMSException, MigrationException;
  }

  private final Map<String, Link> links = new LinkedHashMap<>();

  boolean has(String name) {
    return links.containsKey(name);
  }

  void add(String name, Link link) {
    links.put(name, link);
    link.report.say("forwarding.");
  }

  void keepOnly(Set<String> names) throws JMSException {
    for (String name : List.copyOf(links.keySet())) {
      if (!names.contains(name)) {
        try (Link link = requireNonNull(links.remove(name))) {
          link.report.summary("stopped forwarding, having moved");
        }
      }
    }
  }

  void run(Review review) throws JMSException, MigrationException, InterruptedException {
    while (!Thread.interrupted()) {
      review.run();
      for (long start = System.nanoTime(); System.nanoTime() - start < REVIEW_NANOS; ) {
        if (!moveOneBatchOfEach()) {
          Thread.sleep(PAUSE_MILLIS);
        }
      }
    }
    throw new InterruptedException();
  }

  private boolean moveOneBatchOfEach() throws JMSException, MigrationException {
    boolean any = false;
    for (Link link : links.values()) {
      if (link.transfer.moveBatch(0, 0)) {
        link.report.progress("moved");
        any = true;
      }
    }
    return any;
  }

  @Override
  public void close() throws JMSException {
    keepOnly(Set.of());
  }
}
