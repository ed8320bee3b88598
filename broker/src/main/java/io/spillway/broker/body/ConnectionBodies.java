package io.spillway.broker.body;

import io.spillway.broker.destination.Client;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BodyLink;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyDamagedException;
import io.spillway.store.body.BodyStore;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The broker's end of one connection's {@link BodyLink}. Its monitor guards its uploads. */
public final class ConnectionBodies implements BodyLink, AutoCloseable {
  private static final int MAX_UPLOADS = 512;

  private final Uploads uploads;
  private final Storage storage;
  private final BrokerSettings settings;
  private final BodyStore bodies;
  private final Supplier<Client> client;
  private final boolean remote;
  private final Set<Upload> open = new HashSet<>(0);
  private volatile boolean closed;

  public ConnectionBodies(Uploads uploads, Supplier<Client> client, boolean remote) {
    this.uploads = uploads;
    this.storage = uploads.router().storage();
    this.settings = uploads.router().settings();
    this.bodies = storage.bodies();
    this.client = client;
    this.remote = remote;
  }

  /** Returns what prepares the large sends of one of this connection's sessions. */
  public LargeSends newSession() {
    return new LargeSends(this, uploads.router());
  }

  @Override
  public BodyUpload upload(Address destination, boolean persistent) {
    Upload upload = uploads.begin(destination, persistent, client.get(), remote, this::forget);
    try {
      register(upload);
      return upload;
    } catch (BrokerException e) {
      upload.close();
      throw e;
    }
  }

  private synchronized void register(Upload upload) {
    if (closed) {
      throw closedError();
    }
    if (open.size() >= MAX_UPLOADS) {
      throw BrokerErrors.noRoom(
          "A connection can send at most %s large bodies at once.".formatted(MAX_UPLOADS));
    }
    open.add(upload);
  }

  private synchronized void forget(Upload upload) {
    open.remove(upload);
  }

  @Override
  public CompletableFuture<Void> read(
      BodyPointer body, long position, byte[] into, int offset, int length) {
    if (position < 0 || length < 0 || position > body.length() - length) {
      return CompletableFuture.failedFuture(
          BrokerErrors.illegalState(
              "A body of %s bytes has no %s bytes at position %s."
                  .formatted(body.length(), length, position)));
    }
    return onVolumeOf(body, () -> bodies.read(body, position, into, offset, length));
  }

  /** Makes a body that the caller holds survive a crash. */
  CompletableFuture<Void> sync(BodyPointer body) {
    return onVolumeOf(body, () -> bodies.sync(body));
  }

  private CompletableFuture<Void> onVolumeOf(BodyPointer body, Runnable work) {
    var threads = new VolumeThreads(managerOf(body), settings);
    var result = new CompletableFuture<Void>();
    if (closed || threads.manager().isStalled()) {
      result.completeExceptionally(closed ? closedError() : threads.stalledError());
    } else if (remote) {
      var pending = new AtomicReference<@Nullable Runnable>(work);
      Consumer<BrokerException> giveUp =
          cause -> {
            pending.set(null); // The caller's array must not wait in line for a stalled volume.
            result.completeExceptionally(cause);
          };
      threads.execute(() -> attempt(pending.get(), body, result), giveUp);
      threads.giveUpUnless(result, settings.streamTimeout().toMillis(), giveUp);
    } else {
      attempt(work, body, result);
    }
    return result;
  }

  private void attempt(@Nullable Runnable work, BodyPointer body, CompletableFuture<Void> result) {
    try {
      if (work != null) {
        work.run();
        result.complete(null);
      }
    } catch (RuntimeException e) {
      result.completeExceptionally(explain(body, e));
    } catch (Error e) {
      result.completeExceptionally(BrokerErrors.of(e));
      throw e;
    }
  }

  private IoManager managerOf(BodyPointer body) {
    String name = bodies.managerOf(body);
    return storage.managers().all().stream()
        .filter(manager -> manager.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** A file that goes, or is recycled, under its reader looks damaged, so the indexes decide. */
  private BrokerException explain(BodyPointer body, RuntimeException failure) {
    if (!(failure instanceof BodyDamagedException)) {
      return BrokerErrors.of(failure);
    }
    try {
      if (!bodies.exists(body)) {
        return goneError();
      }
    } catch (RuntimeException e) {
      return BrokerErrors.of(e);
    }
    String report = String.valueOf(failure.getMessage());
    bodies.damaged().add(body, report);
    return new BrokerException(BrokerException.Reason.BODY_DAMAGED, report, failure);
  }

  static BrokerException goneError() {
    return new BrokerException(
        BrokerException.Reason.BODY_GONE,
        "The broker no longer has this body. A large body is kept only until its message has been acknowledged, or has expired or been deleted.");
  }

  private static BrokerException closedError() {
    return BrokerErrors.illegalState("The connection is closed.");
  }

  /** Drops the uploads. */
  @Override
  public void close() {
    List<Upload> dropped;
    synchronized (this) {
      closed = true;
      dropped = List.copyOf(open);
    }
    dropped.forEach(Upload::close);
  }
}
