package io.spillway.broker.body;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.message.Address;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A broker's unfinished uploads, each of which has a file open. Safe for several threads. */
public final class Uploads {
  private static final int MAX_UNFINISHED = 1024;

  private final MessageRouter router;
  private final Set<Upload> unfinished = ConcurrentHashMap.newKeySet();

  public Uploads(MessageRouter router) {
    this.router = router;
  }

  MessageRouter router() {
    return router;
  }

  /**
   * Checks a sender's rights, and begins an upload on the manager of its destination, or of the
   * first member of that.
   */
  Upload begin(
      Address destination,
      boolean persistent,
      Client sender,
      boolean remote,
      Consumer<Upload> onEnd) {
    router.routes().checkSend(destination, sender);
    if (unfinished.size() >= MAX_UNFINISHED) {
      throw BrokerErrors.noRoom(
          "The broker is receiving %s large bodies already. Try again later."
              .formatted(MAX_UNFINISHED));
    }
    String name = Destinations.plainName(router.routes().membersOf(destination).get(0));
    var waiter = new SendWaiter(router.settings().sendTimeout());
    var file =
        new UploadFile(
            router,
            destination,
            router.storage().managers().forDestination(name),
            persistent && router.settings().persistent(),
            remote ? waiter.nonBlocking() : waiter);
    var upload = new Upload(file, remote, unfinished::remove, onEnd);
    unfinished.add(upload);
    return upload;
  }

  /** Drops the uploads that have made no progress for {@code streamTimeout}. */
  public void dropStalled(long now) {
    unfinished.forEach(upload -> upload.dropIfStalled(now));
  }
}
